package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The lower triangle of C = alpha (A B' + B A') + beta C. */
final class Syr2k extends Everyday {
    Syr2k(Scale scale) {
        int n = size(scale.pick(1701, 331, 263, 41));
        int m = size(scale.pick(1501, 281, 229, 37));
        double alpha = scalar(1.5);
        double beta = scalar(1.2);
        double[] a = input(doubles(n * m, -1, 1));
        double[] b = input(doubles(n * m, -1, 1));
        double[] c = part(0.5, updated(doubles(n * n, -1, 1)));
        tasks(graph -> graph.task("syr2k", Syr2k::syr2k, n, m, alpha, beta, a, b, c));
        streams(() -> parallel(n, i -> row(i, n, m, alpha, beta, a, b, c)));
    }

    static void syr2k(int n, int m, double alpha, double beta, double[] a, double[] b, double[] c) {
        for (@Parallel int i = 0; i < n; i++) {
            row(i, n, m, alpha, beta, a, b, c);
        }
    }

    private static void row(int i, int n, int m, double alpha, double beta, double[] a, double[] b, double[] c) {
        for (int j = 0; j <= i; j++) {
            c[i * n + j] *= beta;
            for (int k = 0; k < m; k++) {
                c[i * n + j] += alpha * (a[i * m + k] * b[j * m + k] + b[i * m + k] * a[j * m + k]);
            }
        }
    }
}
