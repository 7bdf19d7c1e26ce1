package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Three element-wise tasks, whose two intermediate arrays no transfer names. */
final class Chain extends FloatWorkload {
    private static final float FACTOR = 1.5f;

    private final int n;
    private final Floats x;
    private final Floats y;
    private final Floats scaled;
    private final Floats shifted;
    private final Floats result;

    Chain(Scale scale) {
        n = scale.pick(1 << 26, 1 << 22, 1 << 20);
        x = input(n, -1, 1);
        y = input(n, -1, 1);
        scaled = new Floats(new float[n]);
        shifted = new Floats(new float[n]);
        result = output(n);
    }

    static void scale(FloatArray in, float factor, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, factor * in.get(i));
        }
    }

    static void add(FloatArray a, FloatArray b, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, a.get(i) + b.get(i));
        }
    }

    static void relu(FloatArray in, FloatArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            out.set(i, Math.max(in.get(i), 0));
        }
    }

    private static void scale(float[] in, float factor, float[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = factor * in[i];
        }
    }

    private static void add(float[] a, float[] b, float[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = a[i] + b[i];
        }
    }

    private static void relu(float[] in, float[] out, int from, int to) {
        for (int i = from; i < to; i++) {
            out[i] = Math.max(in[i], 0);
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("scale", Chain::scale, x.array(), FACTOR, scaled.array())
                .task("add", Chain::add, scaled.array(), y.array(), shifted.array())
                .task("relu", Chain::relu, shifted.array(), result.array());
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> scale(x.heap(), FACTOR, scaled.heap(), from, to));
        inChunks(n, (from, to) -> add(scaled.heap(), y.heap(), shifted.heap(), from, to));
        inChunks(n, (from, to) -> relu(shifted.heap(), result.heap(), from, to));
    }

    @Override
    public String size() {
        return String.valueOf(n);
    }

    @Override
    public List<Number> scalars() {
        return List.of(n, FACTOR);
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(n / 1024, 256);
    }
}
