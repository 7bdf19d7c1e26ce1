package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Each row of a matrix, divided by its root mean square and weighted. */
final class RmsNorm extends FloatWorkload {
    private static final int COLUMNS = 1024;
    private static final float EPSILON = 1e-5f;

    private final int rows;
    private final Floats x;
    private final Floats weights;
    private final Floats result;

    RmsNorm(Scale scale) {
        rows = scale.pick(65536, 4096, 1024);
        x = input(rows * COLUMNS, -1, 1);
        weights = input(COLUMNS, 0.5f, 1.5f);
        result = output(rows * COLUMNS);
    }

    static void normalise(FloatArray x, FloatArray weights, FloatArray result, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float squares = 0;
            for (int j = 0; j < columns; j++) {
                squares += x.get(i * columns + j) * x.get(i * columns + j);
            }
            float factor = 1 / TornadoMath.sqrt(squares / columns + EPSILON);
            for (int j = 0; j < columns; j++) {
                result.set(i * columns + j, weights.get(j) * (factor * x.get(i * columns + j)));
            }
        }
    }

    private static void normalise(float[] x, float[] weights, float[] result, int rows, int columns,
            int from, int to) {
        for (int i = from; i < to; i++) {
            float squares = 0;
            for (int j = 0; j < columns; j++) {
                squares += x[i * columns + j] * x[i * columns + j];
            }
            float factor = 1 / TornadoMath.sqrt(squares / columns + EPSILON);
            for (int j = 0; j < columns; j++) {
                result[i * columns + j] = weights[j] * (factor * x[i * columns + j]);
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("normalise", RmsNorm::normalise, x.array(), weights.array(), result.array(), rows, COLUMNS);
    }

    @Override
    public void runInStreams() {
        inChunks(rows, (from, to) -> normalise(x.heap(), weights.heap(), result.heap(), rows, COLUMNS, from, to));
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
    public Shape twinShape() {
        return Shape.linear(rows / 8, 256);
    }
}
