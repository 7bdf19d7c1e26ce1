package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Ways to apply a 5 x 5 filter to a square image that has a margin. */
final class Convolutions extends Spelled {
    private static final int RADIUS = 2;
    private static final int TAPS = 2 * RADIUS + 1;
    private static final int MARGINS = 2 * RADIUS;

    private final int n;

    Convolutions(Scale scale) {
        n = size(scale.pick(6001, 1501, 381, 37));
    }

    Spelled flat(Task4<FloatArray, FloatArray, FloatArray, Integer> kernel) {
        FloatArray image = randomInput((n + MARGINS) * (n + MARGINS));
        FloatArray filter = randomInput(TAPS * TAPS);
        FloatArray result = output(new FloatArray(n * n));
        tasks(graph -> graph.task(TASK, kernel, image, filter, result, n));
        return this;
    }

    Spelled onGrid() {
        return flat(Convolutions::nested).withSquareGrid(n);
    }

    Spelled withRadius() {
        FloatArray image = randomInput((n + MARGINS) * (n + MARGINS));
        FloatArray filter = randomInput(TAPS * TAPS);
        FloatArray result = output(new FloatArray(n * n));
        tasks(graph -> graph.task(TASK, Convolutions::around, image, filter, result, n, RADIUS));
        return this;
    }

    Spelled inRows() {
        float[][] image = input(floats(n + MARGINS, n + MARGINS, -1, 1));
        float[][] filter = input(floats(TAPS, TAPS, -1, 1));
        float[][] result = output(new float[n][n]);
        tasks(graph -> graph.task(TASK, Convolutions::rows, image, filter, result, n));
        return this;
    }

    static void nested(FloatArray image, FloatArray filter, FloatArray result, int n) {
        for (@Parallel int y = 0; y < n; y++) {
            for (@Parallel int x = 0; x < n; x++) {
                result.set(y * n + x, filtered(image, filter, y, x, n + MARGINS));
            }
        }
    }

    static void outer(FloatArray image, FloatArray filter, FloatArray result, int n) {
        for (@Parallel int y = 0; y < n; y++) {
            for (int x = 0; x < n; x++) {
                result.set(y * n + x, filtered(image, filter, y, x, n + MARGINS));
            }
        }
    }

    static void flattened(FloatArray image, FloatArray filter, FloatArray result, int n) {
        for (@Parallel int t = 0; t < n * n; t++) {
            result.set(t, filtered(image, filter, t / n, t % n, n + MARGINS));
        }
    }

    private static float filtered(FloatArray image, FloatArray filter, int y, int x, int width) {
        float sum = 0;
        for (int i = 0; i < TAPS; i++) {
            for (int j = 0; j < TAPS; j++) {
                sum += image.get((y + i) * width + x + j) * filter.get(i * TAPS + j);
            }
        }
        return sum;
    }

    static void centred(FloatArray image, FloatArray filter, FloatArray result, int n) {
        around(image, filter, result, n, RADIUS);
    }

    static void around(FloatArray image, FloatArray filter, FloatArray result, int n, int r) {
        for (@Parallel int y = r; y < n + r; y++) {
            for (@Parallel int x = r; x < n + r; x++) {
                float sum = 0;
                for (int dy = -r; dy <= r; dy++) {
                    for (int dx = -r; dx <= r; dx++) {
                        float weight = filter.get((dy + r) * (2 * r + 1) + dx + r);
                        sum += image.get((y + dy) * (n + 2 * r) + x + dx) * weight;
                    }
                }
                result.set((y - r) * n + x - r, sum);
            }
        }
    }

    static void rows(float[][] image, float[][] filter, float[][] result, int n) {
        for (@Parallel int y = 0; y < n; y++) {
            for (@Parallel int x = 0; x < n; x++) {
                float sum = 0;
                for (int i = 0; i < TAPS; i++) {
                    for (int j = 0; j < TAPS; j++) {
                        sum += image[y + i][x + j] * filter[i][j];
                    }
                }
                result[y][x] = sum;
            }
        }
    }
}
