package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The covariances between the columns of a table, as three tasks. */
final class Covariance extends Everyday {
    Covariance(Scale scale) {
        int n = size(scale.pick(2601, 451, 271, 43));
        int m = size(scale.pick(2001, 331, 251, 37));
        float[] data = input(floats(n * m, 0, 10));
        float[] mean = scratch(new float[m]);
        float[] centred = scratch(new float[n * m]);
        float[] c = output(new float[m * m]);
        tasks(graph -> graph.task("means", Covariance::means, n, m, data, mean)
                .task("centre", Covariance::centre, n, m, data, mean, centred)
                .task("products", Covariance::products, n, m, centred, c));
        streams(() -> {
            parallel(m, j -> mean[j] = columnMean(j, n, m, data));
            parallel(n, i -> {
                for (int j = 0; j < m; j++) {
                    centred[i * m + j] = data[i * m + j] - mean[j];
                }
            });
            parallel(m, i -> {
                for (int j = i; j < m; j++) {
                    pair(i, j, n, m, centred, c);
                }
            });
        });
    }

    static void means(int n, int m, float[] data, float[] mean) {
        for (@Parallel int j = 0; j < m; j++) {
            mean[j] = columnMean(j, n, m, data);
        }
    }

    static void centre(int n, int m, float[] data, float[] mean, float[] centred) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < m; j++) {
                centred[i * m + j] = data[i * m + j] - mean[j];
            }
        }
    }

    static void products(int n, int m, float[] centred, float[] c) {
        for (@Parallel int i = 0; i < m; i++) {
            for (@Parallel int j = i; j < m; j++) {
                pair(i, j, n, m, centred, c);
            }
        }
    }

    private static float columnMean(int j, int n, int m, float[] data) {
        float sum = 0;
        for (int i = 0; i < n; i++) {
            sum += data[i * m + j];
        }
        return sum / n;
    }

    private static void pair(int i, int j, int n, int m, float[] centred, float[] c) {
        float sum = 0;
        for (int k = 0; k < n; k++) {
            sum += centred[k * m + i] * centred[k * m + j];
        }
        c[i * m + j] = sum / (n - 1);
        c[j * m + i] = sum / (n - 1);
    }
}
