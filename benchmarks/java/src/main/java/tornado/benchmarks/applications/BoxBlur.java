package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The mean colour of the square around each packed ARGB pixel, as far as it lies within the image. */
final class BoxBlur extends Everyday {
    BoxBlur(Scale scale) {
        int h = size(scale.pick(4001, 481, 101, 23));
        int w = size(scale.pick(4099, 641, 203, 37));
        int radius = scalar(2);
        int[] image = input(random.ints(h * w).toArray());
        int[] blurred = output(new int[h * w]);
        tasks(graph -> graph.task("blur", BoxBlur::blur, h, w, radius, image, blurred));
        streams(() -> parallel(h, y -> {
            for (int x = 0; x < w; x++) {
                blurred[y * w + x] = mean(y, x, h, w, radius, image);
            }
        }));
    }

    static void blur(int h, int w, int radius, int[] image, int[] blurred) {
        for (@Parallel int y = 0; y < h; y++) {
            for (@Parallel int x = 0; x < w; x++) {
                blurred[y * w + x] = mean(y, x, h, w, radius, image);
            }
        }
    }

    private static int mean(int y, int x, int h, int w, int radius, int[] image) {
        int red = 0;
        int green = 0;
        int blue = 0;
        int count = 0;
        for (int dy = -radius; dy <= radius; dy++) {
            for (int dx = -radius; dx <= radius; dx++) {
                if (y + dy >= 0 && y + dy < h && x + dx >= 0 && x + dx < w) {
                    int pixel = image[(y + dy) * w + x + dx];
                    red += pixel >> 16 & 0xff;
                    green += pixel >> 8 & 0xff;
                    blue += pixel & 0xff;
                    count++;
                }
            }
        }
        return image[y * w + x] & 0xff000000 | red / count << 16 | green / count << 8 | blue / count;
    }
}
