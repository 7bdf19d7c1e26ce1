package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The strength of the edges in an image of bytes. The border is left alone. */
final class Sobel extends Everyday {
    Sobel(Scale scale) {
        int h = size(scale.pick(8001, 1081, 203, 23));
        int w = size(scale.pick(9001, 1921, 301, 37));
        byte[] image = input(bytes(h * w));
        byte[] edges = part(0.5, updated(new byte[h * w])); // written, but not read
        tasks(graph -> graph.task("detect", Sobel::detect, h, w, image, edges));
        streams(() -> parallel(1, h - 1, y -> {
            for (int x = 1; x < w - 1; x++) {
                edges[y * w + x] = strength(image, y * w + x, w);
            }
        }));
        launch("sobel", new Shape(Math.ceilDiv(w - 2, 128), Math.ceilDiv(h - 2, 16), 128, 2));
    }

    static void detect(int h, int w, byte[] image, byte[] edges) {
        for (@Parallel int y = 1; y < h - 1; y++) {
            for (@Parallel int x = 1; x < w - 1; x++) {
                edges[y * w + x] = strength(image, y * w + x, w);
            }
        }
    }

    private static byte strength(byte[] image, int at, int w) {
        int gx = smoothed(image, at + 1, w) - smoothed(image, at - 1, w);
        int gy = smoothed(image, at + w, 1) - smoothed(image, at - w, 1);
        return (byte) Math.min(255, Math.abs(gx) + Math.abs(gy));
    }

    private static int smoothed(byte[] image, int at, int step) {
        return (image[at - step] & 0xff) + 2 * (image[at] & 0xff) + (image[at + step] & 0xff);
    }
}
