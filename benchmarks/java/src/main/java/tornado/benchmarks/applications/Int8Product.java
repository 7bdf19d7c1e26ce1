package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A quantised dense layer: rows of bytes times rows of bytes, summed as ints and scaled for each unit. */
final class Int8Product extends Everyday {
    Int8Product(Scale scale) {
        int n = size(scale.pick(1501, 201, 67, 19));
        int units = size(scale.pick(1601, 301, 101, 37));
        int depth = size(scale.pick(2052, 516, 132, 44));
        byte[] x = input(bytes(n * depth));
        byte[] weights = input(bytes(units * depth));
        float[] scales = input(floats(units, 0.001f, 0.01f));
        float[] y = output(new float[n * units]);
        tasks(graph -> graph.task("multiply", Int8Product::multiply, n, units, depth, x, weights, scales, y));
        streams(() -> parallel(n, i -> {
            for (int j = 0; j < units; j++) {
                y[i * units + j] = scales[j] * dot(i, j, depth, x, weights);
            }
        }));
    }

    static void multiply(int n, int units, int depth, byte[] x, byte[] weights, float[] scales, float[] y) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < units; j++) {
                y[i * units + j] = scales[j] * dot(i, j, depth, x, weights);
            }
        }
    }

    private static int dot(int i, int j, int depth, byte[] x, byte[] weights) {
        int sum = 0;
        for (int k = 0; k < depth; k++) {
            sum += x[i * depth + k] * weights[j * depth + k];
        }
        return sum;
    }
}
