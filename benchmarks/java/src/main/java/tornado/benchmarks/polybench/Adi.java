package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Diffusion by alternating directions: each half step solves a tridiagonal system for every column, or row. */
final class Adi extends Everyday {
    Adi(Scale scale) {
        int n = size(scale.pick(2001, 301, 131, 29));
        int steps = timeSteps(scale.pick(20, 10, 3, 2));
        double r = scalar(0.4);
        double[][] u = updated(doubles(n, n, 0, 1));
        double[][] v = scratch(new double[n][n]);
        double[][] p = scratch(new double[n][n]);
        double[][] q = scratch(new double[n][n]);
        tasks(graph -> graph.task("diffuse", Adi::diffuse, n, steps, r, u, v, p, q));
        streams(() -> {
            for (int t = 0; t < steps; t++) {
                parallel(1, n - 1, i -> solveColumn(i, n, r, u, v, p, q));
                parallel(1, n - 1, i -> solveRow(i, n, r, v, u, p, q));
            }
        });
    }

    static void diffuse(int n, int steps, double r, double[][] u, double[][] v, double[][] p, double[][] q) {
        for (int t = 0; t < steps; t++) {
            for (@Parallel int i = 1; i < n - 1; i++) {
                solveColumn(i, n, r, u, v, p, q);
            }
            for (@Parallel int i = 1; i < n - 1; i++) {
                solveRow(i, n, r, v, u, p, q);
            }
        }
    }

    private static void solveColumn(int i, int n, double r, double[][] from, double[][] to, double[][] p,
            double[][] q) {
        p[i][0] = 0;
        q[i][0] = 1;
        for (int j = 1; j < n - 1; j++) {
            double pivot = 1 + 2 * r - r * p[i][j - 1];
            p[i][j] = r / pivot;
            q[i][j] = (r * (from[j][i - 1] + from[j][i + 1]) + (1 - 2 * r) * from[j][i] + r * q[i][j - 1]) / pivot;
        }
        to[0][i] = 1;
        to[n - 1][i] = 1;
        for (int j = n - 2; j >= 1; j--) {
            to[j][i] = p[i][j] * to[j + 1][i] + q[i][j];
        }
    }

    private static void solveRow(int i, int n, double r, double[][] from, double[][] to, double[][] p, double[][] q) {
        p[i][0] = 0;
        q[i][0] = 1;
        for (int j = 1; j < n - 1; j++) {
            double pivot = 1 + 2 * r - r * p[i][j - 1];
            p[i][j] = r / pivot;
            q[i][j] = (r * (from[i - 1][j] + from[i + 1][j]) + (1 - 2 * r) * from[i][j] + r * q[i][j - 1]) / pivot;
        }
        to[i][0] = 1;
        to[i][n - 1] = 1;
        for (int j = n - 2; j >= 1; j--) {
            to[i][j] = p[i][j] * to[i][j + 1] + q[i][j];
        }
    }
}
