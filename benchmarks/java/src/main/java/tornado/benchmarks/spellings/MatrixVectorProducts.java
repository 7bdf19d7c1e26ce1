package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task5;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Ways to multiply a matrix by a vector. */
final class MatrixVectorProducts extends Spelled {
    private static final int BATCHES = 3;

    private final int rows;
    private final int columns;

    MatrixVectorProducts(Scale scale) {
        rows = size(BATCHES * scale.pick(5003, 701, 341, 13));
        columns = size(scale.pick(4099, 2003, 515, 41));
    }

    Spelled flat(Task5<FloatArray, FloatArray, FloatArray, Integer, Integer> kernel) {
        return withVectors(1, kernel);
    }

    Spelled onGrid() {
        return flat(MatrixVectorProducts::plain).withLinearGrid(rows);
    }

    Spelled inBatches() {
        return withVectors(BATCHES, MatrixVectorProducts::batched);
    }

    Spelled inRows() {
        float[][] a = input(floats(rows, columns, -1, 1));
        float[] x = input(floats(columns, -1, 1));
        float[] y = output(new float[rows]);
        tasks(graph -> graph.task(TASK, MatrixVectorProducts::rows, a, x, y));
        return this;
    }

    /** Every row is still read once. */
    Spelled shuffled() {
        IntArray order = input(IntArray.fromArray(random.ints(0, rows).distinct().limit(rows).toArray()));
        FloatArray a = randomInput(rows * columns);
        FloatArray x = randomInput(columns);
        FloatArray y = output(new FloatArray(rows));
        tasks(graph -> graph.task(TASK, MatrixVectorProducts::gathered, order, a, x, y, columns));
        return this;
    }

    private Spelled withVectors(int count, Task5<FloatArray, FloatArray, FloatArray, Integer, Integer> kernel) {
        FloatArray a = randomInput(rows * columns);
        FloatArray x = randomInput(count * columns);
        FloatArray y = output(new FloatArray(rows));
        tasks(graph -> graph.task(TASK, kernel, a, x, y, rows / count, columns));
        return this;
    }

    static void plain(FloatArray a, FloatArray x, FloatArray y, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += a.get(i * columns + j) * x.get(j);
            }
            y.set(i, sum);
        }
    }

    static void inPlace(FloatArray a, FloatArray x, FloatArray y, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            y.set(i, 0);
            for (int j = 0; j < columns; j++) {
                y.set(i, y.get(i) + a.get(i * columns + j) * x.get(j));
            }
        }
    }

    static void cursor(FloatArray a, FloatArray x, FloatArray y, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            int at = i * columns;
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += a.get(at++) * x.get(j);
            }
            y.set(i, sum);
        }
    }

    static void batched(FloatArray a, FloatArray x, FloatArray y, int rows, int columns) {
        for (@Parallel int b = 0; b < x.getSize() / columns; b++) {
            for (@Parallel int i = 0; i < rows; i++) {
                float sum = 0;
                for (int j = 0; j < columns; j++) {
                    sum += a.get((b * rows + i) * columns + j) * x.get(b * columns + j);
                }
                y.set(b * rows + i, sum);
            }
        }
    }

    static void gathered(IntArray order, FloatArray a, FloatArray x, FloatArray y, int columns) {
        for (@Parallel int i = 0; i < order.getSize(); i++) {
            int row = order.get(i);
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += a.get(row * columns + j) * x.get(j);
            }
            y.set(i, sum);
        }
    }

    static void rows(float[][] a, float[] x, float[] y) {
        for (@Parallel int i = 0; i < a.length; i++) {
            float sum = 0;
            for (int j = 0; j < x.length; j++) {
                sum += a[i][j] * x[j];
            }
            y[i] = sum;
        }
    }
}
