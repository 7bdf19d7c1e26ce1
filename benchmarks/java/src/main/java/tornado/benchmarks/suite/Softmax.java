package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The softmax of each row of a matrix. */
final class Softmax extends FloatWorkload {
    private static final int COLUMNS = 1024;

    private final int rows;
    private final Floats scores;
    private final Floats result;

    Softmax(Scale scale) {
        rows = scale.pick(65536, 4096, 1024);
        scores = input(rows * COLUMNS, -2, 2);
        result = output(rows * COLUMNS);
    }

    static void softmax(FloatArray scores, FloatArray result, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float max = Float.NEGATIVE_INFINITY;
            for (int j = 0; j < columns; j++) {
                max = Math.max(max, scores.get(i * columns + j));
            }
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                float weight = TornadoMath.exp(scores.get(i * columns + j) - max);
                result.set(i * columns + j, weight);
                sum += weight;
            }
            for (int j = 0; j < columns; j++) {
                result.set(i * columns + j, result.get(i * columns + j) / sum);
            }
        }
    }

    private static void softmax(float[] scores, float[] result, int rows, int columns, int from, int to) {
        for (int i = from; i < to; i++) {
            float max = Float.NEGATIVE_INFINITY;
            for (int j = 0; j < columns; j++) {
                max = Math.max(max, scores[i * columns + j]);
            }
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                float weight = TornadoMath.exp(scores[i * columns + j] - max);
                result[i * columns + j] = weight;
                sum += weight;
            }
            for (int j = 0; j < columns; j++) {
                result[i * columns + j] = result[i * columns + j] / sum;
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("softmax", Softmax::softmax, scores.array(), result.array(), rows, COLUMNS);
    }

    @Override
    public void runInStreams() {
        inChunks(rows, (from, to) -> softmax(scores.heap(), result.heap(), rows, COLUMNS, from, to));
    }

    @Override
    public String size() {
        return rows + " x " + COLUMNS;
    }

    @Override
    public List<Number> scalars() {
        return List.of(rows, COLUMNS);
    }

    @Override
    boolean isExact() {
        return false;
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(rows / 8, 256);
    }
}
