package tornado.benchmarks.suite;

import java.util.Arrays;
import java.util.List;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid2D;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The product of two square matrices, by groups of threads that share tiles in local memory. */
final class TiledMatrixProduct extends FloatWorkload {
    private static final int TILE = 16;

    private final int n;
    private final Floats a;
    private final Floats b;
    private final Floats c;

    TiledMatrixProduct(Scale scale) {
        super(scale == Scale.GPU);
        n = scale.pick(2048, 512, 128);
        a = input(n * n, -1, 1);
        b = input(n * n, -1, 1);
        c = output(n * n);
    }

    static void multiply(KernelContext context, FloatArray a, FloatArray b, FloatArray c, int n) {
        float[] tileA = context.allocateFloatLocalArray(TILE * TILE);
        float[] tileB = context.allocateFloatLocalArray(TILE * TILE);
        int x = context.localIdx;
        int y = context.localIdy;
        int row = context.groupIdy * TILE + y;
        int column = context.groupIdx * TILE + x;
        float sum = 0;
        for (int start = 0; start < n; start += TILE) {
            tileA[y * TILE + x] = a.get(row * n + start + x);
            tileB[y * TILE + x] = b.get((start + y) * n + column);
            context.localBarrier();
            for (int k = 0; k < TILE; k++) {
                sum += tileA[y * TILE + k] * tileB[k * TILE + x];
            }
            context.localBarrier();
        }
        c.set(row * n + column, sum);
    }

    /** Computes the rows of tiles from {@code from} up to {@code to}. A group's threads become the inner loops. */
    private static void multiply(float[] a, float[] b, float[] c, int n, int from, int to) {
        for (int top = from * TILE; top < to * TILE; top += TILE) {
            Arrays.fill(c, top * n, (top + TILE) * n, 0);
            for (int left = 0; left < n; left += TILE) {
                for (int start = 0; start < n; start += TILE) {
                    addTile(a, b, c, n, top, left, start);
                }
            }
        }
    }

    private static void addTile(float[] a, float[] b, float[] c, int n, int top, int left, int start) {
        for (int row = top; row < top + TILE; row++) {
            for (int column = left; column < left + TILE; column++) {
                float sum = c[row * n + column];
                for (int k = start; k < start + TILE; k++) {
                    sum += a[row * n + k] * b[k * n + column];
                }
                c[row * n + column] = sum;
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("multiply", TiledMatrixProduct::multiply, new KernelContext(), a.array(), b.array(), c.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n / TILE, (from, to) -> multiply(a.heap(), b.heap(), c.heap(), n, from, to));
    }

    @Override
    protected void schedule(TornadoExecutionPlan plan) {
        WorkerGrid grid = new WorkerGrid2D(n, n);
        grid.setLocalWork(TILE, TILE, 1);
        plan.withGridScheduler(new GridScheduler(GRAPH + ".multiply", grid));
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
        return new Shape(n / TILE, n / TILE, TILE, TILE);
    }
}
