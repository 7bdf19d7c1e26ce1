package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** B = alpha A' B in place, where A is lower triangular with ones on its diagonal. */
final class Trmm extends Everyday {
    Trmm(Scale scale) {
        int m = size(scale.pick(1501, 351, 251, 37));
        int n = size(scale.pick(1701, 401, 263, 41));
        float alpha = scalar(1.5f);
        float[][] a = part(0.5, input(floats(m, m, -1, 1)));
        float[][] b = updated(floats(m, n, -1, 1));
        tasks(graph -> graph.task("trmm", Trmm::trmm, m, n, alpha, a, b));
        streams(() -> parallel(n, j -> column(j, m, alpha, a, b)));
    }

    static void trmm(int m, int n, float alpha, float[][] a, float[][] b) {
        for (@Parallel int j = 0; j < n; j++) {
            column(j, m, alpha, a, b);
        }
    }

    private static void column(int j, int m, float alpha, float[][] a, float[][] b) {
        for (int i = 0; i < m; i++) {
            float sum = b[i][j];
            for (int k = i + 1; k < m; k++) {
                sum += a[k][i] * b[k][j];
            }
            b[i][j] = alpha * sum;
        }
    }
}
