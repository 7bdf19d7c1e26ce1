package tornado.benchmarks.applications;

import java.util.stream.IntStream;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;

/** How much neighbouring pixels differ, summed over a whole image. */
final class TotalVariation extends Everyday {
    TotalVariation(Scale scale) {
        int h = size(scale.pick(7001, 1801, 301, 23));
        int w = size(scale.pick(8191, 2003, 403, 37));
        float[] image = input(floats(h * w, 0, 1));
        double[] total = updated(new double[1]);
        tolerance(1e-10);
        tasks(graph -> graph.task("measure", TotalVariation::measure, h, w, image, total));
        streams(() -> total[0] = IntStream.range(0, h - 1).parallel().mapToDouble(y -> {
            double sum = 0;
            for (int x = 0; x < w - 1; x++) {
                sum += variation(image, y * w + x, w);
            }
            return sum;
        }).sum());
    }

    static void measure(int h, int w, float[] image, @Reduce double[] total) {
        for (@Parallel int y = 0; y < h - 1; y++) {
            for (@Parallel int x = 0; x < w - 1; x++) {
                total[0] += variation(image, y * w + x, w);
            }
        }
    }

    private static float variation(float[] image, int at, int w) {
        return Math.abs(image[at + 1] - image[at]) + Math.abs(image[at + w] - image[at]);
    }
}
