package tornado.benchmarks.suite;

import java.util.Arrays;
import java.util.List;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid2D;
import uk.ac.manchester.tornado.api.enums.MMAShape;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;

/**
 * A product of half-precision matrices on Tensor Cores. Eight warps compute 128 x 128 results, each 64 x 32 of them,
 * while the next 32 columns of A and rows of B are on their way.
 */
public final class TensorCoreProduct extends FloatWorkload {
    private static final int TILE = 128;
    private static final int DEPTH = 32;
    private static final int THREADS = 256;
    /** A stage has two slices, each 16 deep. Sizes are in ints. */
    private static final int SLICES = DEPTH / 16;
    private static final int FRAGMENT_A = 128;
    /** Padded, so that the copies of a row go to different banks. */
    private static final int FRAGMENT_B = 68;
    private static final int SLICE_A = TILE / 16 * FRAGMENT_A;
    private static final int SLICE_B = TILE / 8 * FRAGMENT_B;

    private final int n;
    private final int depth;
    private final HalfFloatArray a;
    private final HalfFloatArray b;
    private final Floats c;

    /** Makes the data. */
    public TensorCoreProduct(Scale scale) {
        super(scale == Scale.GPU);
        n = scale.pick(4096, 512, 128);
        depth = scale.pick(4096, 512, 2048);
        a = halfInput(n * depth);
        b = halfInput(depth * n);
        c = output(n * n);
    }

    static void multiply(KernelContext context, HalfFloatArray a, HalfFloatArray b, FloatArray c, int n, int depth) {
        int[] tilesA = context.allocateIntLocalArray(2 * SLICES * SLICE_A);
        int[] tilesB = context.allocateIntLocalArray(2 * SLICES * SLICE_B);
        int thread = context.localIdx;
        int top = context.groupIdy * TILE;
        int left = context.groupIdx * TILE;
        int warpRow = thread / 128 * 4;
        int warpColumn = thread / 32 % 4 * 4;
        int fromA = (top + thread / 2) * depth + thread % 2 * 8;
        int fromB = thread / 16 * n + left + thread % 16 * 8;
        int toA = thread * 4;
        int toB = thread % 16 * FRAGMENT_B + thread / 16 * 4;

        float[][] sums = new float[16][];
        for (int i = 0; i < 16; i++) {
            sums[i] = context.mmaFragment(0);
        }
        fetch(context, tilesA, toA, SLICE_A, a, fromA, 16);
        fetch(context, tilesB, toB, SLICE_B, b, fromB, 16 * n);
        context.asyncCopyCommit();
        for (int k = 0; k < depth; k += DEPTH) {
            int stage = (k / DEPTH & 1) * SLICES;
            context.asyncCopyWaitGroup(0);
            context.localBarrier();
            int next = k + DEPTH;
            if (next < depth) {
                fetch(context, tilesA, (SLICES - stage) * SLICE_A + toA, SLICE_A, a, fromA + next, 16);
                fetch(context, tilesB, (SLICES - stage) * SLICE_B + toB, SLICE_B, b, fromB + next * n, 16 * n);
                context.asyncCopyCommit();
            }
            for (int slice = 0; slice < SLICES; slice++) {
                addProducts(context, sums, tilesA, (stage + slice) * SLICE_A + warpRow * FRAGMENT_A,
                        tilesB, (stage + slice) * SLICE_B + warpColumn * FRAGMENT_B);
            }
        }
        for (int i = 0; i < 16; i++) {
            context.mmaStore(sums[i], c, top + (warpRow + i / 4) * 16, left + (warpColumn + i % 4) * 8, n);
        }
    }

    /** Starts to copy eight elements into each slice of a stage. */
    private static void fetch(KernelContext context, int[] tiles, int to, int toStep, HalfFloatArray matrix, int from,
            int fromStep) {
        for (int slice = 0; slice < SLICES; slice++) {
            for (int i = 0; i < 4; i++) {
                context.asyncCopyToLocal(tiles, to + slice * toStep + i, matrix, from + slice * fromStep + 2 * i);
            }
        }
    }

    private static void addProducts(KernelContext context, float[][] sums, int[] tilesA, int startA, int[] tilesB,
            int startB) {
        HalfFloat[][] columns = new HalfFloat[4][];
        for (int j = 0; j < 4; j++) {
            columns[j] = context.mmaLoadB(tilesB, 16, (startB + j * FRAGMENT_B) * Integer.BYTES);
        }
        for (int i = 0; i < 4; i++) {
            HalfFloat[] rows = context.mmaLoadA(tilesA, 16, (startA + i * FRAGMENT_A) * Integer.BYTES);
            for (int j = 0; j < 4; j++) {
                sums[4 * i + j] = context.mma(rows, columns[j], sums[4 * i + j], MMAShape.M16N8K16);
            }
        }
    }

    private void multiplyRows(int from, int to) {
        Arrays.fill(c.heap(), from * n, to * n, 0);
        for (int row = from; row < to; row++) {
            for (int k = 0; k < depth; k++) {
                float factor = a.get(row * depth + k).getFloat32();
                for (int column = 0; column < n; column++) {
                    c.heap()[row * n + column] += factor * b.get(k * n + column).getFloat32();
                }
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("multiply", TensorCoreProduct::multiply, new KernelContext(), a, b, c.array(), n, depth);
    }

    @Override
    public void runInStreams() {
        inChunks(n, this::multiplyRows);
    }

    @Override
    protected void schedule(TornadoExecutionPlan plan) {
        WorkerGrid grid = new WorkerGrid2D(n / TILE * THREADS, n / TILE);
        grid.setLocalWork(THREADS, 1, 1);
        plan.withGridScheduler(new GridScheduler(GRAPH + ".multiply", grid));
    }

    /** The multiplications and additions. */
    public double operations() {
        return 2.0 * n * n * depth;
    }

    @Override
    public String size() {
        return n + " x " + n + " x " + depth;
    }

    @Override
    public List<Number> scalars() {
        return List.of(n, depth);
    }

    @Override
    boolean isExact() {
        return false;
    }

    @Override
    public Shape twinShape() {
        return new Shape(n / TILE, n / TILE, THREADS, 1);
    }
}
