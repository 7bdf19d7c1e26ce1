package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** y = alpha A x + beta B x. */
final class Gesummv extends Everyday {
    Gesummv(Scale scale) {
        int n = size(scale.pick(8001, 2501, 701, 67));
        float alpha = scalar(1.5f);
        float beta = scalar(1.2f);
        float[] a = input(floats(n * n, -1, 1));
        float[] b = input(floats(n * n, -1, 1));
        float[] x = input(floats(n, -1, 1));
        float[] y = output(new float[n]);
        tasks(graph -> graph.task("gesummv", Gesummv::gesummv, n, alpha, beta, a, b, x, y));
        streams(() -> parallel(n, i -> y[i] = row(i, n, alpha, beta, a, b, x)));
    }

    static void gesummv(int n, float alpha, float beta, float[] a, float[] b, float[] x, float[] y) {
        for (@Parallel int i = 0; i < n; i++) {
            y[i] = row(i, n, alpha, beta, a, b, x);
        }
    }

    private static float row(int i, int n, float alpha, float beta, float[] a, float[] b, float[] x) {
        float ax = 0;
        float bx = 0;
        for (int j = 0; j < n; j++) {
            ax += a[i * n + j] * x[j];
            bx += b[i * n + j] * x[j];
        }
        return alpha * ax + beta * bx;
    }
}
