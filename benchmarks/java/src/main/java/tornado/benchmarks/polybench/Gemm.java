package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** C = alpha A B + beta C. */
final class Gemm extends Everyday {
    Gemm(Scale scale) {
        int n = size(scale.pick(2001, 401, 251, 37));
        int m = size(scale.pick(2101, 421, 263, 41));
        int p = size(scale.pick(2201, 439, 277, 43));
        double alpha = scalar(1.5);
        double beta = scalar(1.2);
        double[][] a = input(doubles(n, p, -1, 1));
        double[][] b = input(doubles(p, m, -1, 1));
        double[][] c = updated(doubles(n, m, -1, 1));
        tasks(graph -> graph.task("gemm", Gemm::gemm, n, m, p, alpha, beta, a, b, c));
        streams(() -> parallel(n, i -> row(i, m, p, alpha, beta, a, b, c)));
        launch("gemm", new Shape(Math.ceilDiv(m, 64), Math.ceilDiv(n, 64), 256, 1));
    }

    static void gemm(int n, int m, int p, double alpha, double beta, double[][] a, double[][] b, double[][] c) {
        for (@Parallel int i = 0; i < n; i++) {
            row(i, m, p, alpha, beta, a, b, c);
        }
    }

    private static void row(int i, int m, int p, double alpha, double beta, double[][] a, double[][] b, double[][] c) {
        for (int j = 0; j < m; j++) {
            c[i][j] *= beta;
        }
        for (int k = 0; k < p; k++) {
            for (int j = 0; j < m; j++) {
                c[i][j] += alpha * a[i][k] * b[k][j];
            }
        }
    }
}
