package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Averages each point of a grid with its four neighbours, to a second array and back. */
final class JacobiPlane extends Everyday {
    JacobiPlane(Scale scale) {
        int n = size(scale.pick(4001, 501, 201, 37));
        int steps = timeSteps(scale.pick(20, 40, 4, 4));
        double[][] a = updated(doubles(n, n, 0, 1));
        double[][] b = scratch(new double[n][n]);
        tasks(graph -> graph.task("relax", JacobiPlane::relax, n, steps, a, b));
        streams(() -> {
            for (int t = 0; t < steps; t += 2) {
                parallel(1, n - 1, i -> row(i, n, a, b));
                parallel(1, n - 1, i -> row(i, n, b, a));
            }
        });
        for (int t = 0; t < steps; t++) {
            launch("jacobi2d", new Shape(Math.ceilDiv(n - 2, 64), Math.ceilDiv(n - 2, 16), 64, 4), t);
        }
    }

    static void relax(int n, int steps, double[][] a, double[][] b) {
        for (int t = 0; t < steps; t += 2) {
            for (@Parallel int i = 1; i < n - 1; i++) {
                row(i, n, a, b);
            }
            for (@Parallel int i = 1; i < n - 1; i++) {
                row(i, n, b, a);
            }
        }
    }

    private static void row(int i, int n, double[][] from, double[][] to) {
        for (int j = 1; j < n - 1; j++) {
            to[i][j] = 0.2 * (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i - 1][j] + from[i + 1][j]);
        }
    }
}
