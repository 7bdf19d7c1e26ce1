package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The transpose of a square matrix. */
final class Transpose extends FloatWorkload {
    private final int n;
    private final Floats matrix;
    private final Floats result;

    Transpose(Scale scale) {
        n = scale.pick(8192, 2048, 512);
        matrix = input(n * n, -1, 1);
        result = output(n * n);
    }

    static void transpose(FloatArray matrix, FloatArray result, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                result.set(j * n + i, matrix.get(i * n + j));
            }
        }
    }

    private static void transpose(float[] matrix, float[] result, int n, int from, int to) {
        for (int i = from; i < to; i++) {
            for (int j = 0; j < n; j++) {
                result[j * n + i] = matrix[i * n + j];
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("transpose", Transpose::transpose, matrix.array(), result.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> transpose(matrix.heap(), result.heap(), n, from, to));
    }

    @Override
    public String size() {
        return n + " x " + n;
    }

    @Override
    public List<Number> scalars() {
        return List.of(n);
    }

    @Override
    public Shape twinShape() {
        return new Shape(n / 64, n / 64, 16, 16);
    }
}
