package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The heat equation in a cube, by explicit steps to a second array and back. */
final class Heat extends Everyday {
    Heat(Scale scale) {
        int n = size(scale.pick(251, 67, 35, 13));
        int steps = timeSteps(scale.pick(20, 20, 4, 2));
        double[] a = updated(doubles(n * n * n, 0, 1));
        double[] b = scratch(new double[n * n * n]);
        tasks(graph -> graph.task("conduct", Heat::conduct, n, steps, a, b));
        streams(() -> {
            for (int t = 0; t < steps; t += 2) {
                parallel(1, n - 1, i -> plane(i, n, a, b));
                parallel(1, n - 1, i -> plane(i, n, b, a));
            }
        });
    }

    static void conduct(int n, int steps, double[] a, double[] b) {
        for (int t = 0; t < steps; t += 2) {
            step(n, a, b);
            step(n, b, a);
        }
    }

    private static void step(int n, double[] from, double[] to) {
        for (@Parallel int i = 1; i < n - 1; i++) {
            for (@Parallel int j = 1; j < n - 1; j++) {
                for (@Parallel int k = 1; k < n - 1; k++) {
                    update((i * n + j) * n + k, n, from, to);
                }
            }
        }
    }

    private static void plane(int i, int n, double[] from, double[] to) {
        for (int j = 1; j < n - 1; j++) {
            for (int k = 1; k < n - 1; k++) {
                update((i * n + j) * n + k, n, from, to);
            }
        }
    }

    private static void update(int at, int n, double[] from, double[] to) {
        double around = from[at - n * n] + from[at + n * n] + from[at - n] + from[at + n] + from[at - 1] + from[at + 1];
        to[at] = from[at] + 0.125 * (around - 6 * from[at]);
    }
}
