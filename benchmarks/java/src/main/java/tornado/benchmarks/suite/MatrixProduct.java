package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The product of two square matrices, as three plain loops. */
final class MatrixProduct extends FloatWorkload {
    private final int n;
    private final Floats a;
    private final Floats b;
    private final Floats c;

    MatrixProduct(Scale scale) {
        super(scale == Scale.GPU);
        n = scale.pick(4096, 512, 256);
        a = input(n * n, -1, 1);
        b = input(n * n, -1, 1);
        c = output(n * n);
    }

    static void multiply(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    private static void multiply(float[] a, float[] b, float[] c, int n, int from, int to) {
        for (int i = from; i < to; i++) {
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("multiply", MatrixProduct::multiply, a.array(), b.array(), c.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> multiply(a.heap(), b.heap(), c.heap(), n, from, to));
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
        return new Shape(n / 128, n / 128, 256, 1);
    }
}
