package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A matrix of four-bit weights times a vector. A block's 16 bytes hold its first half low and its second high. */
final class Q4Rows extends Everyday {
    private static final int BLOCK = 32;
    private static final int HALF = BLOCK / 2;

    Q4Rows(Scale scale) {
        int rows = size(scale.pick(64_007, 3001, 501, 37));
        int columns = size(BLOCK * scale.pick(129, 65, 17, 3));
        byte[] nibbles = input(bytes(rows * (columns / 2)));
        float[] scales = input(floats(rows * (columns / BLOCK), 0.01f, 0.1f));
        float[] x = input(floats(columns, -1, 1));
        float[] y = output(new float[rows]);
        tasks(graph -> graph.task("multiply", Q4Rows::multiply, rows, columns, nibbles, scales, x, y));
        streams(() -> parallel(rows, i -> y[i] = dot(i, columns / BLOCK, nibbles, scales, x)));
    }

    static void multiply(int rows, int columns, byte[] nibbles, float[] scales, float[] x, float[] y) {
        for (@Parallel int i = 0; i < rows; i++) {
            y[i] = dot(i, columns / BLOCK, nibbles, scales, x);
        }
    }

    private static float dot(int row, int blocks, byte[] nibbles, float[] scales, float[] x) {
        float sum = 0;
        for (int b = 0; b < blocks; b++) {
            int block = row * blocks + b;
            float part = 0;
            for (int k = 0; k < HALF; k++) {
                int pair = nibbles[block * HALF + k] & 0xff;
                part += ((pair & 15) - 8) * x[b * BLOCK + k] + ((pair >> 4) - 8) * x[b * BLOCK + HALF + k];
            }
            sum += scales[block] * part;
        }
        return sum;
    }
}
