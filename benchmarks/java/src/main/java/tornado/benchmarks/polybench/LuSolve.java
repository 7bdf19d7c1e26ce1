package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Solves A x = b: Doolittle's factorisation in place, then substitution forwards and back. */
final class LuSolve extends Everyday {
    LuSolve(Scale scale) {
        int n = size(scale.pick(1501, 351, 83, 29));
        double[] b = input(doubles(n, -1, 1));
        double[][] a = updated(Matrices.dominant(doubles(n, n, -1, 1)));
        double[] x = output(new double[n]);
        tasks(graph -> graph.task("factorise", LuSolve::factorise, n, a)
                .task("substitute", LuSolve::substitute, n, a, b, x));
        streams(() -> {
            for (int pivot = 0; pivot < n; pivot++) {
                int k = pivot;
                parallel(k, n, j -> a[k][j] = remainder(k, j, k, a));
                parallel(k + 1, n, i -> a[i][k] = remainder(i, k, k, a) / a[k][k]);
            }
            substitute(n, a, b, x);
        });
    }

    static void factorise(int n, double[][] a) {
        for (int k = 0; k < n; k++) {
            for (@Parallel int j = k; j < n; j++) {
                a[k][j] = remainder(k, j, k, a);
            }
            for (@Parallel int i = k + 1; i < n; i++) {
                a[i][k] = remainder(i, k, k, a) / a[k][k];
            }
        }
    }

    static void substitute(int n, double[][] a, double[] b, double[] x) {
        for (int i = 0; i < n; i++) {
            double rest = b[i];
            for (int j = 0; j < i; j++) {
                rest -= a[i][j] * x[j];
            }
            x[i] = rest;
        }
        for (int i = n - 1; i >= 0; i--) {
            double rest = x[i];
            for (int j = i + 1; j < n; j++) {
                rest -= a[i][j] * x[j];
            }
            x[i] = rest / a[i][i];
        }
    }

    private static double remainder(int i, int j, int terms, double[][] a) {
        double rest = a[i][j];
        for (int p = 0; p < terms; p++) {
            rest -= a[i][p] * a[p][j];
        }
        return rest;
    }
}
