package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A = Q R by the modified Gram-Schmidt process, which turns A into Q. */
final class GramSchmidt extends Everyday {
    GramSchmidt(Scale scale) {
        int m = size(scale.pick(1501, 301, 83, 31));
        int n = size(scale.pick(1201, 241, 67, 23));
        double[] a = updated(doubles(m * n, -1, 1));
        double[] r = part(0.25, updated(new double[n * n]));
        tasks(graph -> graph.task("factorise", GramSchmidt::factorise, m, n, a, r));
        streams(() -> {
            for (int column = 0; column < n; column++) {
                int k = column;
                r[k * n + k] = Math.sqrt(dot(k, k, m, n, a));
                for (int i = 0; i < m; i++) {
                    a[i * n + k] /= r[k * n + k];
                }
                parallel(k + 1, n, j -> project(k, j, m, n, a, r));
            }
        });
    }

    static void factorise(int m, int n, double[] a, double[] r) {
        for (int k = 0; k < n; k++) {
            r[k * n + k] = Math.sqrt(dot(k, k, m, n, a));
            for (@Parallel int i = 0; i < m; i++) {
                a[i * n + k] /= r[k * n + k];
            }
            for (@Parallel int j = k + 1; j < n; j++) {
                project(k, j, m, n, a, r);
            }
        }
    }

    private static void project(int k, int j, int m, int n, double[] a, double[] r) {
        double share = dot(k, j, m, n, a);
        r[k * n + j] = share;
        for (int i = 0; i < m; i++) {
            a[i * n + j] -= share * a[i * n + k];
        }
    }

    private static double dot(int k, int j, int m, int n, double[] a) {
        double sum = 0;
        for (int i = 0; i < m; i++) {
            sum += a[i * n + k] * a[i * n + j];
        }
        return sum;
    }
}
