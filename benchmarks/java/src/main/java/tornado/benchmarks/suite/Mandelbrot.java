package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A grey picture of the Mandelbrot set. */
final class Mandelbrot extends FloatWorkload {
    private static final int MOST_STEPS = 256;

    private final int n;
    private final Floats image;

    Mandelbrot(Scale scale) {
        n = scale.pick(4096, 1024, 256);
        image = output(n * n);
    }

    static void draw(FloatArray image, int n) {
        for (@Parallel int y = 0; y < n; y++) {
            for (@Parallel int x = 0; x < n; x++) {
                image.set(y * n + x, shade(3f * x / n - 2, 3f * y / n - 1.5f));
            }
        }
    }

    private static void draw(float[] image, int n, int from, int to) {
        for (int y = from; y < to; y++) {
            for (int x = 0; x < n; x++) {
                image[y * n + x] = shade(3f * x / n - 2, 3f * y / n - 1.5f);
            }
        }
    }

    private static float shade(float real, float imaginary) {
        float zr = 0;
        float zi = 0;
        int steps = 0;
        while (steps < MOST_STEPS && zr * zr + zi * zi <= 4) {
            float next = zr * zr - zi * zi + real;
            zi = 2 * zr * zi + imaginary;
            zr = next;
            steps++;
        }
        return (float) steps / MOST_STEPS;
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("draw", Mandelbrot::draw, image.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> draw(image.heap(), n, from, to));
    }

    /** On the set's edge, a fused multiply-add is enough to change the count. */
    @Override
    double toleratedOutliers() {
        return Arithmetic.current() == Arithmetic.FAST ? 0.005 : 0;
    }

    @Override
    public String size() {
        return n + " x " + n;
    }

    @Override
    public List<Number> scalars() {
        return List.of(n);
    }

    @Override
    public Shape twinShape() {
        return new Shape(n / 8, n / 16, 8, 16);
    }
}
