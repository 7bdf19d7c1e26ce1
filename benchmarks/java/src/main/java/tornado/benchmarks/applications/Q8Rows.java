package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A matrix in Q8_0 blocks times a vector. A block is a half-precision scale and 32 signed bytes. */
final class Q8Rows extends Everyday {
    private static final int BLOCK = 32;
    private static final int BLOCK_BYTES = 2 + BLOCK;

    Q8Rows(Scale scale) {
        int rows = size(scale.pick(32_003, 3001, 501, 37));
        int columns = size(BLOCK * scale.pick(129, 65, 17, 3));
        ByteArray weights = input(ByteArray.fromArray(bytes(rows * (columns / BLOCK) * BLOCK_BYTES)));
        for (int at = 0; at < weights.getSize(); at += BLOCK_BYTES) {
            weights.setHalfFloat(at, new HalfFloat(random.nextFloat(0.001f, 0.01f)));
        }
        FloatArray x = input(FloatArray.fromArray(floats(columns, -1, 1)));
        FloatArray y = output(new FloatArray(rows));
        tasks(graph -> graph.task("multiply", Q8Rows::multiply, rows, columns, weights, x, y));
        streams(() -> parallel(rows, i -> y.set(i, dot(i, columns / BLOCK, weights, x))));
        launch("q8", Shape.linear(Math.ceilDiv(rows, 32), 256));
    }

    static void multiply(int rows, int columns, ByteArray weights, FloatArray x, FloatArray y) {
        for (@Parallel int i = 0; i < rows; i++) {
            y.set(i, dot(i, columns / BLOCK, weights, x));
        }
    }

    private static float dot(int row, int blocks, ByteArray weights, FloatArray x) {
        float sum = 0;
        for (int b = 0; b < blocks; b++) {
            int at = (row * blocks + b) * BLOCK_BYTES;
            float part = 0;
            for (int k = 0; k < BLOCK; k++) {
                part += weights.get(at + 2 + k) * x.get(b * BLOCK + k);
            }
            sum += weights.getHalfFloat(at).getFloat32() * part;
        }
        return sum;
    }
}
