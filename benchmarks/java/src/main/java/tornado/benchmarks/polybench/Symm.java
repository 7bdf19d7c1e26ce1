package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** C = alpha A B + beta C, where A is symmetric and only its lower triangle is stored. */
final class Symm extends Everyday {
    Symm(Scale scale) {
        int m = size(scale.pick(1501, 281, 251, 37));
        int n = size(scale.pick(1701, 311, 263, 41));
        double alpha = scalar(1.5);
        double beta = scalar(1.2);
        double[] a = part(0.5, input(doubles(m * m, -1, 1)));
        double[] b = input(doubles(m * n, -1, 1));
        double[] c = updated(doubles(m * n, -1, 1));
        tasks(graph -> graph.task("symm", Symm::symm, m, n, alpha, beta, a, b, c));
        streams(() -> parallel(m, i -> {
            for (int j = 0; j < n; j++) {
                c[i * n + j] = alpha * product(i, j, m, n, a, b) + beta * c[i * n + j];
            }
        }));
    }

    static void symm(int m, int n, double alpha, double beta, double[] a, double[] b, double[] c) {
        for (@Parallel int i = 0; i < m; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                c[i * n + j] = alpha * product(i, j, m, n, a, b) + beta * c[i * n + j];
            }
        }
    }

    private static double product(int i, int j, int m, int n, double[] a, double[] b) {
        double sum = 0;
        for (int k = 0; k < m; k++) {
            sum += (k <= i ? a[i * m + k] : a[k * m + i]) * b[k * n + j];
        }
        return sum;
    }
}
