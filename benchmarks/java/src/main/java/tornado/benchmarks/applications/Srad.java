package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A step of speckle-reducing anisotropic diffusion, as two tasks: how freely each pixel diffuses, then the flow. */
final class Srad extends Everyday {
    private static final float SPECKLE = 0.05f;
    private static final float RATE = 0.125f;

    Srad(Scale scale) {
        int h = size(scale.pick(5001, 901, 203, 23));
        int w = size(scale.pick(5003, 1001, 301, 37));
        FloatArray image = input(FloatArray.fromArray(floats(h * w, 1, 2)));
        FloatArray ease = scratch(new FloatArray(h * w));
        FloatArray result = output(new FloatArray(h * w));
        tasks(graph -> graph.task("measure", Srad::measure, h, w, image, ease)
                .task("diffuse", Srad::diffuse, h, w, image, ease, result));
        streams(() -> {
            parallel(h, y -> {
                for (int x = 0; x < w; x++) {
                    ease.set(y * w + x, easeAt(y, x, h, w, image));
                }
            });
            parallel(h, y -> {
                for (int x = 0; x < w; x++) {
                    result.set(y * w + x, diffused(y, x, h, w, image, ease));
                }
            });
        });
    }

    static void measure(int h, int w, FloatArray image, FloatArray ease) {
        for (@Parallel int y = 0; y < h; y++) {
            for (@Parallel int x = 0; x < w; x++) {
                ease.set(y * w + x, easeAt(y, x, h, w, image));
            }
        }
    }

    static void diffuse(int h, int w, FloatArray image, FloatArray ease, FloatArray result) {
        for (@Parallel int y = 0; y < h; y++) {
            for (@Parallel int x = 0; x < w; x++) {
                result.set(y * w + x, diffused(y, x, h, w, image, ease));
            }
        }
    }

    private static float easeAt(int y, int x, int h, int w, FloatArray image) {
        float here = image.get(y * w + x);
        float north = image.get(Math.max(y - 1, 0) * w + x) - here;
        float south = image.get(Math.min(y + 1, h - 1) * w + x) - here;
        float west = image.get(y * w + Math.max(x - 1, 0)) - here;
        float east = image.get(y * w + Math.min(x + 1, w - 1)) - here;
        float gradient = (north * north + south * south + west * west + east * east) / (here * here);
        float laplacian = (north + south + west + east) / here;
        float mean = 1 + 0.25f * laplacian;
        float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (mean * mean);
        float ease = 1 / (1 + (variation - SPECKLE) / (SPECKLE * (1 + SPECKLE)));
        return ease < 0 ? 0 : ease > 1 ? 1 : ease;
    }

    private static float diffused(int y, int x, int h, int w, FloatArray image, FloatArray ease) {
        int at = y * w + x;
        int below = Math.min(y + 1, h - 1) * w + x;
        int right = y * w + Math.min(x + 1, w - 1);
        float here = image.get(at);
        float flow = ease.get(at) * (image.get(Math.max(y - 1, 0) * w + x) - here)
                + ease.get(below) * (image.get(below) - here)
                + ease.get(at) * (image.get(y * w + Math.max(x - 1, 0)) - here)
                + ease.get(right) * (image.get(right) - here);
        return here + RATE * flow;
    }
}
