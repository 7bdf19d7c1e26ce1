package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Nine-point Gauss-Seidel sweeps, along wavefronts. Those are too short for a stream to gain. */
final class Seidel extends Everyday {
    Seidel(Scale scale) {
        int n = size(scale.pick(4001, 501, 83, 19));
        int steps = timeSteps(scale.pick(4, 8, 2, 2));
        double[] a = updated(doubles(n * n, 0, 1));
        tasks(graph -> graph.task("relax", Seidel::relax, n, steps, a));
        streams(() -> relax(n, steps, a));
    }

    /** The points with the same {@code 2 * i + j} need only those with a smaller one. */
    static void relax(int n, int steps, double[] a) {
        for (int t = 0; t < steps; t++) {
            for (int wave = 3; wave <= 3 * (n - 2); wave++) {
                int first = Math.max(1, (wave - n + 3) / 2);
                int last = Math.min(n - 2, (wave - 1) / 2);
                for (@Parallel int i = first; i <= last; i++) {
                    int at = i * n + wave - 2 * i;
                    a[at] = (a[at - n - 1] + a[at - n] + a[at - n + 1] + a[at - 1] + a[at] + a[at + 1]
                            + a[at + n - 1] + a[at + n] + a[at + n + 1]) / 9;
                }
            }
        }
    }
}
