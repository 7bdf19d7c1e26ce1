package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** D = alpha A B C + beta D, as two tasks. */
final class TwoProducts extends Everyday {
    TwoProducts(Scale scale) {
        int n = size(scale.pick(1601, 241, 229, 31));
        int m = size(scale.pick(1801, 263, 241, 37));
        int p = size(scale.pick(1901, 277, 251, 41));
        int q = size(scale.pick(2001, 293, 263, 43));
        float alpha = scalar(1.5f);
        float beta = scalar(1.2f);
        float[] a = input(floats(n * p, -1, 1));
        float[] b = input(floats(p * m, -1, 1));
        float[] c = input(floats(m * q, -1, 1));
        float[] ab = scratch(new float[n * m]);
        float[] d = updated(floats(n * q, -1, 1));
        tasks(graph -> graph.task("first", TwoProducts::first, n, m, p, alpha, a, b, ab)
                .task("second", TwoProducts::second, n, m, q, beta, ab, c, d));
        streams(() -> {
            parallel(n, i -> {
                for (int j = 0; j < m; j++) {
                    ab[i * m + j] = alpha * addProducts(0, i, j, m, p, a, b);
                }
            });
            parallel(n, i -> {
                for (int j = 0; j < q; j++) {
                    d[i * q + j] = addProducts(beta * d[i * q + j], i, j, q, m, ab, c);
                }
            });
        });
    }

    static void first(int n, int m, int p, float alpha, float[] a, float[] b, float[] ab) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < m; j++) {
                ab[i * m + j] = alpha * addProducts(0, i, j, m, p, a, b);
            }
        }
    }

    static void second(int n, int m, int q, float beta, float[] ab, float[] c, float[] d) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < q; j++) {
                d[i * q + j] = addProducts(beta * d[i * q + j], i, j, q, m, ab, c);
            }
        }
    }

    private static float addProducts(float start, int i, int j, int columns, int depth, float[] left, float[] right) {
        float sum = start;
        for (int k = 0; k < depth; k++) {
            sum += left[i * depth + k] * right[k * columns + j];
        }
        return sum;
    }
}
