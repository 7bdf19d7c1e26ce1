package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Averages each point of a line with its neighbours, to a second array and back. */
final class JacobiLine extends Everyday {
    JacobiLine(Scale scale) {
        int n = size(scale.pick(30_000_001, 200_003, 50_003, 1003));
        int steps = timeSteps(scale.pick(20, 100, 6, 4));
        float[] a = updated(floats(n, 0, 1));
        float[] b = scratch(new float[n]);
        tasks(graph -> graph.task("relax", JacobiLine::relax, n, steps, a, b));
        streams(() -> {
            for (int t = 0; t < steps; t += 2) {
                Chunks.inParallel(n - 2, (from, to) -> average(from + 1, to + 1, a, b));
                Chunks.inParallel(n - 2, (from, to) -> average(from + 1, to + 1, b, a));
            }
        });
    }

    static void relax(int n, int steps, float[] a, float[] b) {
        for (int t = 0; t < steps; t += 2) {
            average(1, n - 1, a, b);
            average(1, n - 1, b, a);
        }
    }

    private static void average(int start, int end, float[] from, float[] to) {
        for (@Parallel int i = start; i < end; i++) {
            to[i] = (from[i - 1] + from[i] + from[i + 1]) * (1f / 3);
        }
    }
}
