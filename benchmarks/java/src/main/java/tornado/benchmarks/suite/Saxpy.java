package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A scaled vector plus another. */
final class Saxpy extends FloatWorkload {
    private static final float ALPHA = 1.5f;

    private final int n;
    private final Floats x;
    private final Floats y;
    private final Floats result;

    Saxpy(Scale scale) {
        this(scale.pick(1 << 26, 1 << 22, 1 << 20));
    }

    Saxpy(int n) {
        this.n = n;
        x = input(n, -1, 1);
        y = input(n, -1, 1);
        result = output(n);
    }

    static void saxpy(float alpha, FloatArray x, FloatArray y, FloatArray result) {
        for (@Parallel int i = 0; i < result.getSize(); i++) {
            result.set(i, alpha * x.get(i) + y.get(i));
        }
    }

    private static void saxpy(float alpha, float[] x, float[] y, float[] result, int from, int to) {
        for (int i = from; i < to; i++) {
            result[i] = alpha * x[i] + y[i];
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("saxpy", Saxpy::saxpy, ALPHA, x.array(), y.array(), result.array());
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> saxpy(ALPHA, x.heap(), y.heap(), result.heap(), from, to));
    }

    @Override
    public String size() {
        return String.valueOf(n);
    }

    @Override
    public List<Number> scalars() {
        return List.of(n, ALPHA);
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(Math.ceilDiv(n, 1024), 256);
    }
}
