package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A rank-two update of A, then x += beta A' y + z, then w += alpha A x. */
final class Gemver extends Everyday {
    Gemver(Scale scale) {
        int n = size(scale.pick(8001, 1501, 501, 67));
        double alpha = scalar(1.5);
        double beta = scalar(1.2);
        double[] u1 = input(doubles(n, -1, 1));
        double[] v1 = input(doubles(n, -1, 1));
        double[] u2 = input(doubles(n, -1, 1));
        double[] v2 = input(doubles(n, -1, 1));
        double[] y = input(doubles(n, -1, 1));
        double[] z = input(doubles(n, -1, 1));
        double[] a = updated(doubles(n * n, -1, 1));
        double[] x = updated(doubles(n, -1, 1));
        double[] w = updated(doubles(n, -1, 1));
        tasks(graph -> graph.task("gemver", Gemver::gemver, n, alpha, beta, u1, v1, u2, v2, y, z, a, x, w));
        streams(() -> {
            parallel(n, i -> {
                for (int j = 0; j < n; j++) {
                    a[i * n + j] += u1[i] * v1[j] + u2[i] * v2[j];
                }
            });
            parallel(n, i -> {
                for (int j = 0; j < n; j++) {
                    x[i] += beta * a[j * n + i] * y[j];
                }
                x[i] += z[i];
            });
            parallel(n, i -> {
                for (int j = 0; j < n; j++) {
                    w[i] += alpha * a[i * n + j] * x[j];
                }
            });
        });
    }

    static void gemver(int n, double alpha, double beta, double[] u1, double[] v1, double[] u2, double[] v2, double[] y,
            double[] z, double[] a, double[] x, double[] w) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                a[i * n + j] += u1[i] * v1[j] + u2[i] * v2[j];
            }
        }
        for (@Parallel int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                x[i] += beta * a[j * n + i] * y[j];
            }
            x[i] += z[i];
        }
        for (@Parallel int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                w[i] += alpha * a[i * n + j] * x[j];
            }
        }
    }
}
