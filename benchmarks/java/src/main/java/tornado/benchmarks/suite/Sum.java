package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The sum of a vector. */
final class Sum extends FloatWorkload {
    private final int n;
    private final Floats x;
    private final Floats result;

    Sum(Scale scale) {
        n = scale.pick(1 << 27, 1 << 22, 1 << 20);
        x = input(n, -0.9f, 1);
        result = output(1);
        poison();
    }

    static void sum(FloatArray x, @Reduce FloatArray result) {
        for (@Parallel int i = 0; i < x.getSize(); i++) {
            result.set(0, result.get(0) + x.get(i));
        }
    }

    private static float sum(float[] x, int from, int to) {
        float sum = 0;
        for (int i = from; i < to; i++) {
            sum += x[i];
        }
        return sum;
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("sum", Sum::sum, x.array(), result.array());
    }

    @Override
    public void runInStreams() {
        result.heap()[0] = Chunks.sum(n, (from, to) -> sum(x.heap(), from, to));
    }

    /** A reduction starts from what its result holds, and zero is as wrong an answer as any. */
    @Override
    public void poison() {
        result.array().init(0);
    }

    @Override
    public String size() {
        return String.valueOf(n);
    }

    @Override
    public List<Number> scalars() {
        return List.of(n);
    }

    @Override
    boolean isExact() {
        return false;
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(Math.min(n / 8192, 2048), 256);
    }
}
