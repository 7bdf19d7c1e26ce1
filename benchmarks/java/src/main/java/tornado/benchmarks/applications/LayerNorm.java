package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Gives each row a mean of zero and a variance of one, then scales and shifts each column. */
final class LayerNorm extends Everyday {
    LayerNorm(Scale scale) {
        int rows = size(scale.pick(50_021, 3001, 301, 37));
        int width = size(scale.pick(771, 771, 387, 41));
        float[] x = input(floats(rows * width, -1, 2));
        float[] gain = input(floats(width, 0.5f, 1.5f));
        float[] bias = input(floats(width, -1, 1));
        float[] y = output(new float[rows * width]);
        tasks(graph -> graph.task("normalise", LayerNorm::normalise, rows, width, x, gain, bias, y));
        streams(() -> parallel(rows, i -> row(i, width, x, gain, bias, y)));
    }

    static void normalise(int rows, int width, float[] x, float[] gain, float[] bias, float[] y) {
        for (@Parallel int i = 0; i < rows; i++) {
            row(i, width, x, gain, bias, y);
        }
    }

    private static void row(int i, int width, float[] x, float[] gain, float[] bias, float[] y) {
        float mean = 0;
        for (int j = 0; j < width; j++) {
            mean += x[i * width + j];
        }
        mean /= width;
        float variance = 0;
        for (int j = 0; j < width; j++) {
            float deviation = x[i * width + j] - mean;
            variance += deviation * deviation;
        }
        float scale = 1 / (float) Math.sqrt(variance / width + 1e-5f);
        for (int j = 0; j < width; j++) {
            y[i * width + j] = (x[i * width + j] - mean) * scale * gain[j] + bias[j];
        }
    }
}
