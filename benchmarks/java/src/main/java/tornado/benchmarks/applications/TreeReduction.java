package tornado.benchmarks.applications;

import java.util.stream.IntStream;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A matrix times a vector as on a GPU: a group of 256 threads shares a row, and adds up its parts as a tree. */
final class TreeReduction extends Everyday {
    private static final int GROUP = 256;

    TreeReduction(Scale scale) {
        int rows = size(scale.pick(16_001, 2003, 101, 5));
        int columns = size(scale.pick(4099, 2051, 1027, 601));
        float[] heapMatrix = floats(rows * columns, -1, 1);
        float[] heapX = floats(columns, -1, 1);
        FloatArray matrix = input(FloatArray.fromArray(heapMatrix));
        FloatArray x = input(FloatArray.fromArray(heapX));
        FloatArray y = output(new FloatArray(rows));
        WorkerGrid grid = new WorkerGrid1D(rows * GROUP);
        grid.setLocalWork(GROUP, 1, 1);
        grid("multiply", grid);
        tasks(graph -> graph.task("multiply", TreeReduction::multiply, new KernelContext(), columns, matrix, x, y));
        reference(() -> IntStream.range(0, rows).forEach(i -> y.set(i, dot(i, columns, heapMatrix, heapX))));
        streams(() -> parallel(rows, i -> y.set(i, dot(i, columns, heapMatrix, heapX))));
    }

    static void multiply(KernelContext context, int columns, FloatArray matrix, FloatArray x, FloatArray y) {
        float[] parts = context.allocateFloatLocalArray(GROUP);
        int row = context.groupIdx;
        int thread = context.localIdx;
        float sum = 0;
        for (int j = thread; j < columns; j += GROUP) {
            sum += matrix.get(row * columns + j) * x.get(j);
        }
        parts[thread] = sum;
        context.localBarrier();
        for (int stride = GROUP / 2; stride > 0; stride /= 2) {
            if (thread < stride) {
                parts[thread] += parts[thread + stride];
            }
            context.localBarrier();
        }
        if (thread == 0) {
            y.set(row, parts[0]);
        }
    }

    /** The same additions, with a group's threads as the inner loops. */
    private static float dot(int row, int columns, float[] matrix, float[] x) {
        float[] parts = new float[GROUP];
        for (int start = 0; start < columns; start += GROUP) {
            int count = Math.min(GROUP, columns - start);
            for (int thread = 0; thread < count; thread++) {
                parts[thread] += matrix[row * columns + start + thread] * x[start + thread];
            }
        }
        for (int stride = GROUP / 2; stride > 0; stride /= 2) {
            for (int thread = 0; thread < stride; thread++) {
                parts[thread] += parts[thread + stride];
            }
        }
        return parts[0];
    }
}
