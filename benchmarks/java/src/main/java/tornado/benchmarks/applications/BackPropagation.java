package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Trains a layer of sigmoid units on one sample: a forward pass, then a step of the weights with momentum. */
final class BackPropagation extends Everyday {
    private static final float RATE = 0.3f;
    private static final float MOMENTUM = 0.3f;

    BackPropagation(Scale scale) {
        int inputs = size(scale.pick(4099, 1501, 257, 37));
        int units = size(scale.pick(8191, 1023, 301, 41));
        float[] x = input(floats(inputs, 0, 1));
        float[] target = input(floats(units, 0, 1));
        float[][] weights = updated(floats(inputs, units, -0.05f, 0.05f));
        float[][] change = updated(floats(inputs, units, -0.01f, 0.01f));
        float[] delta = scratch(new float[units]);
        tolerance(1e-5);
        tasks(graph -> graph.task("forward", BackPropagation::forward, x, target, weights, delta)
                .task("adjust", BackPropagation::adjust, x, delta, weights, change));
        streams(() -> {
            parallel(units, j -> delta[j] = error(j, x, target, weights));
            parallel(inputs, i -> {
                for (int j = 0; j < units; j++) {
                    move(i, j, x, delta, weights, change);
                }
            });
        });
    }

    static void forward(float[] x, float[] target, float[][] weights, float[] delta) {
        for (@Parallel int j = 0; j < delta.length; j++) {
            delta[j] = error(j, x, target, weights);
        }
    }

    static void adjust(float[] x, float[] delta, float[][] weights, float[][] change) {
        for (@Parallel int i = 0; i < x.length; i++) {
            for (@Parallel int j = 0; j < delta.length; j++) {
                move(i, j, x, delta, weights, change);
            }
        }
    }

    private static float error(int j, float[] x, float[] target, float[][] weights) {
        float sum = 0;
        for (int i = 0; i < x.length; i++) {
            sum += weights[i][j] * x[i];
        }
        float y = (float) (1 / (1 + Math.exp(-sum)));
        return y * (1 - y) * (target[j] - y);
    }

    private static void move(int i, int j, float[] x, float[] delta, float[][] weights, float[][] change) {
        float step = RATE * delta[j] * x[i] + MOMENTUM * change[i][j];
        weights[i][j] += step;
        change[i][j] = step;
    }
}
