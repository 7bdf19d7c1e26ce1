package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** x1 += A y1 and x2 += A' y2. */
final class Mvt extends Everyday {
    Mvt(Scale scale) {
        int n = size(scale.pick(8001, 1501, 501, 67));
        double[][] a = input(doubles(n, n, -1, 1));
        double[] y1 = input(doubles(n, -1, 1));
        double[] y2 = input(doubles(n, -1, 1));
        double[] x1 = updated(doubles(n, -1, 1));
        double[] x2 = updated(doubles(n, -1, 1));
        tasks(graph -> graph.task("mvt", Mvt::mvt, n, a, y1, y2, x1, x2));
        streams(() -> parallel(n, i -> both(i, n, a, y1, y2, x1, x2)));
    }

    static void mvt(int n, double[][] a, double[] y1, double[] y2, double[] x1, double[] x2) {
        for (@Parallel int i = 0; i < n; i++) {
            both(i, n, a, y1, y2, x1, x2);
        }
    }

    private static void both(int i, int n, double[][] a, double[] y1, double[] y2, double[] x1, double[] x2) {
        for (int j = 0; j < n; j++) {
            x1[i] += a[i][j] * y1[j];
        }
        for (int j = 0; j < n; j++) {
            x2[i] += a[j][i] * y2[j];
        }
    }
}
