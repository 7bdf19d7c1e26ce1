package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The lower triangle of C = alpha A A' + beta C. */
final class Syrk extends Everyday {
    Syrk(Scale scale) {
        int n = size(scale.pick(2201, 451, 277, 41));
        int m = size(scale.pick(2001, 381, 251, 37));
        float alpha = scalar(1.5f);
        float beta = scalar(1.2f);
        float[] a = input(floats(n * m, -1, 1));
        float[] c = part(0.5, updated(floats(n * n, -1, 1)));
        tasks(graph -> graph.task("syrk", Syrk::syrk, n, m, alpha, beta, a, c));
        streams(() -> parallel(n, i -> {
            for (int j = 0; j <= i; j++) {
                update(i, j, n, m, alpha, beta, a, c);
            }
        }));
        launch("syrk", new Shape(Math.ceilDiv(n, 64), Math.ceilDiv(n, 64), 256, 1));
    }

    static void syrk(int n, int m, float alpha, float beta, float[] a, float[] c) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j <= i; j++) {
                update(i, j, n, m, alpha, beta, a, c);
            }
        }
    }

    private static void update(int i, int j, int n, int m, float alpha, float beta, float[] a, float[] c) {
        float sum = beta * c[i * n + j];
        for (int k = 0; k < m; k++) {
            sum += alpha * a[i * m + k] * a[j * m + k];
        }
        c[i * n + j] = sum;
    }
}
