package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** One five-point Jacobi step, which leaves the border alone. */
final class Stencil extends FloatWorkload {
    private final int n;
    private final Floats grid;
    private final Floats next;

    Stencil(Scale scale) {
        n = scale.pick(8192, 2048, 512);
        grid = input(n * n, 0, 1);
        next = output(n * n);
    }

    static void relax(FloatArray grid, FloatArray next, int n) {
        for (@Parallel int i = 1; i < n - 1; i++) {
            for (@Parallel int j = 1; j < n - 1; j++) {
                next.set(i * n + j, 0.2f * (grid.get(i * n + j) + grid.get(i * n + j - 1) + grid.get(i * n + j + 1)
                        + grid.get((i - 1) * n + j) + grid.get((i + 1) * n + j)));
            }
        }
    }

    private static void relax(float[] grid, float[] next, int n, int from, int to) {
        for (int i = from; i < to; i++) {
            for (int j = 1; j < n - 1; j++) {
                next[i * n + j] = 0.2f * (grid[i * n + j] + grid[i * n + j - 1] + grid[i * n + j + 1]
                        + grid[(i - 1) * n + j] + grid[(i + 1) * n + j]);
            }
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("relax", Stencil::relax, grid.array(), next.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n - 2, (from, to) -> relax(grid.heap(), next.heap(), n, from + 1, to + 1));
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
        return new Shape(n / 128, n / 16, 32, 4);
    }
}
