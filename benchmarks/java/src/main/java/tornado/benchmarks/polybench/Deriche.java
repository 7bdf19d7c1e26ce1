package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Deriche's recursive smoothing filter: both ways along each row of an image, then along each column. */
final class Deriche extends Everyday {
    private static final float ALPHA = 0.25f;

    Deriche(Scale scale) {
        int height = size(scale.pick(4321, 721, 241, 37));
        int width = size(scale.pick(7681, 1283, 323, 45));
        float[] c = input(coefficients());
        float[] image = input(floats(height * width, 0, 1));
        float[] across = scratch(new float[height * width]);
        float[] result = output(new float[height * width]);
        tasks(graph -> graph.task("smooth", Deriche::smooth, height, width, c, image, across, result));
        streams(() -> {
            parallel(height, y -> filter(y * width, 1, width, c, image, across));
            parallel(width, x -> filter(x, width, height, c, across, result));
        });
    }

    static void smooth(int height, int width, float[] c, float[] image, float[] across, float[] result) {
        for (@Parallel int y = 0; y < height; y++) {
            filter(y * width, 1, width, c, image, across);
        }
        for (@Parallel int x = 0; x < width; x++) {
            filter(x, width, height, c, across, result);
        }
    }

    private static void filter(int start, int stride, int length, float[] c, float[] in, float[] out) {
        float x1 = 0;
        float y1 = 0;
        float y2 = 0;
        for (int i = 0; i < length; i++) {
            float x = in[start + i * stride];
            float y = c[0] * x + c[1] * x1 + c[4] * y1 + c[5] * y2;
            out[start + i * stride] = y;
            x1 = x;
            y2 = y1;
            y1 = y;
        }
        float x2 = 0;
        x1 = 0;
        y1 = 0;
        y2 = 0;
        for (int i = length - 1; i >= 0; i--) {
            float y = c[2] * x1 + c[3] * x2 + c[4] * y1 + c[5] * y2;
            out[start + i * stride] += y;
            x2 = x1;
            x1 = in[start + i * stride];
            y2 = y1;
            y1 = y;
        }
    }

    /** Two weights of the inputs going forwards, two going back, and two of the last outputs. */
    private static float[] coefficients() {
        float decay = (float) Math.exp(-ALPHA);
        float gain = (1 - decay) * (1 - decay) / (1 + 2 * ALPHA * decay - decay * decay);
        return new float[] {gain, gain * decay * (ALPHA - 1), gain * decay * (ALPHA + 1), -gain * decay * decay,
                2 * decay, -decay * decay};
    }
}
