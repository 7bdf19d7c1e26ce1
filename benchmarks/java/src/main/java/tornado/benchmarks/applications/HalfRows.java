package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;

/** A matrix of half-precision weights times a vector. */
final class HalfRows extends Everyday {
    HalfRows(Scale scale) {
        int rows = size(scale.pick(24_001, 2503, 501, 37));
        int columns = size(scale.pick(4100, 2052, 516, 44));
        HalfFloatArray weights = input(new HalfFloatArray(rows * columns));
        for (int i = 0; i < weights.getSize(); i++) {
            weights.set(i, new HalfFloat(random.nextFloat(-1, 1)));
        }
        FloatArray x = input(FloatArray.fromArray(floats(columns, -1, 1)));
        FloatArray y = output(new FloatArray(rows));
        tasks(graph -> graph.task("multiply", HalfRows::multiply, rows, columns, weights, x, y));
        streams(() -> parallel(rows, i -> y.set(i, dot(i, columns, weights, x))));
    }

    static void multiply(int rows, int columns, HalfFloatArray weights, FloatArray x, FloatArray y) {
        for (@Parallel int i = 0; i < rows; i++) {
            y.set(i, dot(i, columns, weights, x));
        }
    }

    private static float dot(int row, int columns, HalfFloatArray weights, FloatArray x) {
        float sum = 0;
        for (int j = 0; j < columns; j++) {
            sum += weights.get(row * columns + j).getFloat32() * x.get(j);
        }
        return sum;
    }
}
