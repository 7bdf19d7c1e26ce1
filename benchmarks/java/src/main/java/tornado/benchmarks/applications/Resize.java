package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Enlarges an image of packed ARGB pixels by bilinear interpolation. */
final class Resize extends Everyday {
    Resize(Scale scale) {
        int h = size(scale.pick(5001, 721, 151, 23));
        int w = size(scale.pick(6001, 1001, 203, 37));
        int oldH = scalar(h * 2 / 3);
        int oldW = scalar(w * 5 / 7);
        IntArray image = input(IntArray.fromArray(random.ints(oldH * oldW).toArray()));
        IntArray resized = output(new IntArray(h * w));
        // Fused arithmetic moves some channels across a rounding step.
        outliers(Arithmetic.current() == Arithmetic.FAST ? 0.02 : 0);
        tasks(graph -> graph.task("resize", Resize::resize, h, w, oldH, oldW, image, resized));
        streams(() -> parallel(h, y -> {
            for (int x = 0; x < w; x++) {
                resized.set(y * w + x, sample(y * ((float) oldH / h), x * ((float) oldW / w), oldH, oldW, image));
            }
        }));
    }

    static void resize(int h, int w, int oldH, int oldW, IntArray image, IntArray resized) {
        for (@Parallel int y = 0; y < h; y++) {
            for (@Parallel int x = 0; x < w; x++) {
                resized.set(y * w + x, sample(y * ((float) oldH / h), x * ((float) oldW / w), oldH, oldW, image));
            }
        }
    }

    private static int sample(float y, float x, int h, int w, IntArray image) {
        int top = (int) y;
        int left = (int) x;
        int bottom = Math.min(top + 1, h - 1);
        int right = Math.min(left + 1, w - 1);
        int a = image.get(top * w + left);
        int b = image.get(top * w + right);
        int c = image.get(bottom * w + left);
        int d = image.get(bottom * w + right);
        int pixel = 0;
        for (int shift = 0; shift < 32; shift += 8) {
            float upper = mix(a >> shift & 0xff, b >> shift & 0xff, x - left);
            float lower = mix(c >> shift & 0xff, d >> shift & 0xff, x - left);
            pixel |= (int) (mix(upper, lower, y - top) + 0.5f) << shift;
        }
        return pixel;
    }

    private static float mix(float from, float to, float share) {
        return from + (to - from) * share;
    }
}
