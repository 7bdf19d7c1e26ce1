package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Multiplies each innermost row of a three-dimensional array by a matrix, in place. */
final class Doitgen extends Everyday {
    Doitgen(Scale scale) {
        int n = size(scale.pick(251, 51, 23, 7));
        int m = size(scale.pick(221, 43, 19, 9));
        int p = size(scale.pick(271, 111, 61, 19));
        float[][] c = input(floats(p, p, -1, 1));
        float[][][] values = new float[n][][];
        for (int r = 0; r < n; r++) {
            values[r] = floats(m, p, -1, 1);
        }
        float[][][] a = updated(values);
        tasks(graph -> graph.task("doitgen", Doitgen::doitgen, n, m, p, c, a));
        streams(() -> parallel(n * m, i -> transform(a[i / m][i % m], p, c)));
    }

    static void doitgen(int n, int m, int p, float[][] c, float[][][] a) {
        for (@Parallel int r = 0; r < n; r++) {
            for (@Parallel int q = 0; q < m; q++) {
                transform(a[r][q], p, c);
            }
        }
    }

    private static void transform(float[] row, int p, float[][] c) {
        float[] sum = new float[p];
        for (int j = 0; j < p; j++) {
            for (int k = 0; k < p; k++) {
                sum[j] += row[k] * c[k][j];
            }
        }
        for (int j = 0; j < p; j++) {
            row[j] = sum[j];
        }
    }
}
