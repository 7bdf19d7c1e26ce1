package tornado.benchmarks.suite;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** A sparse matrix in compressed rows times a vector. A row has 8 to 24 entries, scattered near the diagonal. */
final class SparseMatrixVector extends FloatWorkload {
    private static final int BAND = 1024;

    private final int n;
    private final int[] heapStarts;
    private final int[] heapColumns;
    private final IntArray starts;
    private final IntArray columns;
    private final Floats values;
    private final Floats x;
    private final Floats y;

    SparseMatrixVector(Scale scale) {
        n = scale.pick(1 << 22, 1 << 18, 1 << 15);
        SplittableRandom random = new SplittableRandom(1);
        heapStarts = new int[n + 1];
        for (int row = 0; row < n; row++) {
            heapStarts[row + 1] = heapStarts[row] + random.nextInt(8, 25);
        }
        heapColumns = new int[heapStarts[n]];
        IntStream.range(0, n).parallel().forEach(this::scatter);
        starts = input(heapStarts);
        columns = input(heapColumns);
        values = input(heapColumns.length, -1, 1);
        x = input(n, -1, 1);
        y = output(n);
    }

    static void multiply(IntArray starts, IntArray columns, FloatArray values, FloatArray x, FloatArray y) {
        for (@Parallel int row = 0; row < y.getSize(); row++) {
            float sum = 0;
            for (int k = starts.get(row); k < starts.get(row + 1); k++) {
                sum += values.get(k) * x.get(columns.get(k));
            }
            y.set(row, sum);
        }
    }

    private static void multiply(int[] starts, int[] columns, float[] values, float[] x, float[] y, int from, int to) {
        for (int row = from; row < to; row++) {
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) {
                sum += values[k] * x[columns[k]];
            }
            y[row] = sum;
        }
    }

    /** Chooses a row's columns, in ascending order. */
    private void scatter(int row) {
        SplittableRandom random = new SplittableRandom(row);
        int gap = BAND / (heapStarts[row + 1] - heapStarts[row]);
        int column = Math.clamp(row - BAND / 2, 0, n - BAND);
        for (int k = heapStarts[row]; k < heapStarts[row + 1]; k++, column += gap) {
            heapColumns[k] = column + random.nextInt(gap);
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("multiply", SparseMatrixVector::multiply, starts, columns, values.array(), x.array(), y.array());
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> multiply(heapStarts, heapColumns, values.heap(), x.heap(), y.heap(), from, to));
    }

    @Override
    public String size() {
        return n + " rows";
    }

    @Override
    public List<Number> scalars() {
        return List.of(n, heapColumns.length);
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(n / 128, 128);
    }
}
