package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A 5 x 5 filter over an image that is black beyond its edges. */
final class Convolution extends FloatWorkload {
    private static final int RADIUS = 2;
    private static final int SIDE = 2 * RADIUS + 1;

    private final int n;
    private final Floats image;
    private final Floats filter;
    private final Floats result;

    Convolution(Scale scale) {
        n = scale.pick(8192, 2048, 512);
        image = input(n * n, 0, 1);
        filter = input(SIDE * SIDE, -1, 1);
        result = output(n * n);
    }

    static void convolve(FloatArray image, FloatArray filter, FloatArray result, int width, int height) {
        for (@Parallel int y = 0; y < height; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                float sum = 0;
                for (int v = 0; v < SIDE; v++) {
                    for (int u = 0; u < SIDE; u++) {
                        int row = y + v - RADIUS;
                        int column = x + u - RADIUS;
                        if (row >= 0 && row < height && column >= 0 && column < width) {
                            sum += filter.get(v * SIDE + u) * image.get(row * width + column);
                        }
                    }
                }
                result.set(y * width + x, sum);
            }
        }
    }

    private static void convolve(float[] image, float[] filter, float[] result, int width, int height,
            int from, int to) {
        for (int y = from; y < to; y++) {
            for (int x = 0; x < width; x++) {
                float sum = 0;
                for (int v = 0; v < SIDE; v++) {
                    for (int u = 0; u < SIDE; u++) {
                        int row = y + v - RADIUS;
                        int column = x + u - RADIUS;
                        if (row >= 0 && row < height && column >= 0 && column < width) {
                            sum += filter[v * SIDE + u] * image[row * width + column];
                        }
                    }
                }
                result[y * width + x] = sum;
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("convolve", Convolution::convolve, image.array(), filter.array(), result.array(), n, n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> convolve(image.heap(), filter.heap(), result.heap(), n, n, from, to));
    }

    @Override
    public String size() {
        return n + " x " + n;
    }

    @Override
    public List<Number> scalars() {
        return List.of(n, n);
    }

    @Override
    public Shape twinShape() {
        return new Shape(n / 128, n / 32, 32, 4);
    }
}
