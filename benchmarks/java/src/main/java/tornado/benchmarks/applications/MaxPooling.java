package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The largest value in each 3 x 3 window of each channel, at every second row and column. */
final class MaxPooling extends Everyday {
    MaxPooling(Scale scale) {
        int channels = size(scale.pick(1021, 67, 11, 3));
        int n = size(scale.pick(111, 111, 55, 13));
        int window = scalar(3);
        int side = 2 * (n - 1) + window;
        FloatArray image = input(FloatArray.fromArray(floats(channels * side * side, -1, 1)));
        FloatArray pooled = output(new FloatArray(channels * n * n));
        tasks(graph -> graph.task("pool", MaxPooling::pool, channels, n, window, side, image, pooled));
        streams(() -> parallel(channels * n, row -> {
            for (int x = 0; x < n; x++) {
                pooled.set(row * n + x, largest(row / n, row % n, x, window, side, image));
            }
        }));
    }

    static void pool(int channels, int n, int window, int side, FloatArray image, FloatArray pooled) {
        for (@Parallel int c = 0; c < channels; c++) {
            for (@Parallel int y = 0; y < n; y++) {
                for (@Parallel int x = 0; x < n; x++) {
                    pooled.set((c * n + y) * n + x, largest(c, y, x, window, side, image));
                }
            }
        }
    }

    private static float largest(int c, int y, int x, int window, int side, FloatArray image) {
        float max = Float.NEGATIVE_INFINITY;
        for (int i = 0; i < window; i++) {
            for (int j = 0; j < window; j++) {
                max = Math.max(max, image.get((c * side + 2 * y + i) * side + 2 * x + j));
            }
        }
        return max;
    }
}
