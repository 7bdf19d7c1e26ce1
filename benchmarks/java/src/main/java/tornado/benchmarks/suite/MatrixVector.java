package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A dense matrix times a vector. */
final class MatrixVector extends FloatWorkload {
    private final int rows;
    private final int columns;
    private final Floats matrix;
    private final Floats x;
    private final Floats y;

    MatrixVector(Scale scale) {
        rows = scale.pick(16384, 2048, 1024);
        columns = scale.pick(8192, 2048, 1024);
        matrix = input(rows * columns, -1, 1);
        x = input(columns, -1, 1);
        y = output(rows);
    }

    static void multiply(FloatArray matrix, FloatArray x, FloatArray y, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += matrix.get(i * columns + j) * x.get(j);
            }
            y.set(i, sum);
        }
    }

    private static void multiply(float[] matrix, float[] x, float[] y, int rows, int columns, int from, int to) {
        for (int i = from; i < to; i++) {
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += matrix[i * columns + j] * x[j];
            }
            y[i] = sum;
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("multiply", MatrixVector::multiply, matrix.array(), x.array(), y.array(), rows, columns);
    }

    @Override
    public void runInStreams() {
        inChunks(rows, (from, to) -> multiply(matrix.heap(), x.heap(), y.heap(), rows, columns, from, to));
    }

    @Override
    public String size() {
        return rows + " x " + columns;
    }

    @Override
    public List<Number> scalars() {
        return List.of(rows, columns);
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(rows / 32, 256);
    }
}
