package tornado.benchmarks.applications;

import java.util.Arrays;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** How often each value occurs in an image of bytes. */
final class Histogram extends Everyday {
    private static final int BINS = 256;

    Histogram(Scale scale) {
        int n = size(scale.pick(200_000_033, 16_000_057, 200_003, 1001));
        byte[] image = input(bytes(n));
        int[] counts = output(new int[BINS]);
        tasks(graph -> graph.task("count", Histogram::count, image, counts));
        streams(() -> {
            Arrays.fill(counts, 0);
            Chunks.inParallel(n, (from, to) -> {
                int[] own = new int[BINS];
                for (int i = from; i < to; i++) {
                    own[image[i] & 0xff]++;
                }
                synchronized (counts) {
                    Arrays.setAll(counts, bin -> counts[bin] + own[bin]);
                }
            });
        });
        launch("clear", Shape.linear(1, BINS));
        launch("histogram", Shape.linear(Math.min(Math.ceilDiv(n, 16_384), 1024), BINS));
    }

    static void count(byte[] image, int[] counts) {
        for (@Parallel int bin = 0; bin < counts.length; bin++) {
            counts[bin] = 0;
        }
        for (@Parallel int i = 0; i < image.length; i++) {
            counts[image[i] & 0xff]++;
        }
    }
}
