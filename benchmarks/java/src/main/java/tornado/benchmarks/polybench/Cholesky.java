package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Replaces the lower triangle of a positive definite matrix by its Cholesky factor, a column at a time. */
final class Cholesky extends Everyday {
    Cholesky(Scale scale) {
        int n = size(scale.pick(2001, 501, 101, 29));
        double[][] a = part(0.5, updated(Matrices.dominant(doubles(n, n, -1, 1))));
        tasks(graph -> graph.task("factorise", Cholesky::factorise, n, a));
        streams(() -> {
            for (int column = 0; column < n; column++) {
                int j = column;
                a[j][j] = Math.sqrt(remainder(j, j, a));
                parallel(j + 1, n, i -> a[i][j] = remainder(i, j, a) / a[j][j]);
            }
        });
    }

    static void factorise(int n, double[][] a) {
        for (int j = 0; j < n; j++) {
            a[j][j] = Math.sqrt(remainder(j, j, a));
            for (@Parallel int i = j + 1; i < n; i++) {
                a[i][j] = remainder(i, j, a) / a[j][j];
            }
        }
    }

    private static double remainder(int i, int j, double[][] a) {
        double rest = a[i][j];
        for (int k = 0; k < j; k++) {
            rest -= a[i][k] * a[j][k];
        }
        return rest;
    }
}
