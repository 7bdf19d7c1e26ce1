package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Solves the Yule-Walker equations by Durbin's recursion. Its loops are too short for a stream to gain. */
final class Durbin extends Everyday {
    Durbin(Scale scale) {
        int n = size(scale.pick(20001, 3001, 301, 37));
        double[] correlations = new double[n];
        for (int i = 0; i < n; i++) {
            correlations[i] = 0.9 / (i + 2);
        }
        double[] r = input(correlations);
        double[] next = scratch(new double[n]);
        double[] y = output(new double[n]);
        tasks(graph -> graph.task("solve", Durbin::solve, n, r, next, y));
        streams(() -> solve(n, r, next, y));
    }

    static void solve(int n, double[] r, double[] next, double[] y) {
        double reflection = -r[0];
        double error = 1;
        y[0] = reflection;
        for (int k = 1; k < n; k++) {
            error *= 1 - reflection * reflection;
            double sum = r[k];
            for (int i = 0; i < k; i++) {
                sum += r[k - 1 - i] * y[i];
            }
            reflection = -sum / error;
            for (@Parallel int i = 0; i < k; i++) {
                next[i] = y[i] + reflection * y[k - 1 - i];
            }
            for (@Parallel int i = 0; i < k; i++) {
                y[i] = next[i];
            }
            y[k] = reflection;
        }
    }
}
