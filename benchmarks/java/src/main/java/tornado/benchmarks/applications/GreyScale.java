package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;

/** The brightness of each pixel of interleaved red, green and blue bytes. */
final class GreyScale extends Everyday {
    GreyScale(Scale scale) {
        int n = size(scale.pick(60_000_001, 4_000_037, 100_003, 301));
        ByteArray rgb = input(ByteArray.fromArray(bytes(3 * n)));
        ByteArray grey = output(new ByteArray(n));
        tasks(graph -> graph.task("convert", GreyScale::convert, rgb, grey));
        streams(() -> Chunks.inParallel(n, (from, to) -> {
            for (int i = from; i < to; i++) {
                grey.set(i, brightness(rgb, i));
            }
        }));
    }

    static void convert(ByteArray rgb, ByteArray grey) {
        for (@Parallel int i = 0; i < grey.getSize(); i++) {
            grey.set(i, brightness(rgb, i));
        }
    }

    private static byte brightness(ByteArray rgb, int i) {
        int red = rgb.get(3 * i) & 0xff;
        int green = rgb.get(3 * i + 1) & 0xff;
        int blue = rgb.get(3 * i + 2) & 0xff;
        return (byte) ((77 * red + 150 * green + 29 * blue) >> 8);
    }
}
