package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** y = A' (A x), on off-heap arrays. */
final class Atax extends Everyday {
    Atax(Scale scale) {
        int m = size(scale.pick(7901, 1901, 701, 61));
        int n = size(scale.pick(8101, 2101, 751, 67));
        FloatArray a = input(FloatArray.fromArray(floats(m * n, -1, 1)));
        FloatArray x = input(FloatArray.fromArray(floats(n, -1, 1)));
        FloatArray ax = scratch(new FloatArray(m));
        FloatArray y = output(new FloatArray(n));
        tasks(graph -> graph.task("atax", Atax::atax, m, n, a, x, ax, y));
        streams(() -> {
            parallel(m, i -> ax.set(i, row(i, n, a, x)));
            parallel(n, j -> y.set(j, column(j, m, n, a, ax)));
        });
        launch("rows", Shape.linear(Math.ceilDiv(m, 32), 256));
        launch("columns", Shape.linear(Math.ceilDiv(n, 32), 256));
    }

    static void atax(int m, int n, FloatArray a, FloatArray x, FloatArray ax, FloatArray y) {
        for (@Parallel int i = 0; i < m; i++) {
            ax.set(i, row(i, n, a, x));
        }
        for (@Parallel int j = 0; j < n; j++) {
            y.set(j, column(j, m, n, a, ax));
        }
    }

    private static float row(int i, int n, FloatArray a, FloatArray x) {
        float sum = 0;
        for (int j = 0; j < n; j++) {
            sum += a.get(i * n + j) * x.get(j);
        }
        return sum;
    }

    private static float column(int j, int m, int n, FloatArray a, FloatArray x) {
        float sum = 0;
        for (int i = 0; i < m; i++) {
            sum += a.get(i * n + j) * x.get(i);
        }
        return sum;
    }
}
