package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The correlations between the columns of a table. */
final class Correlation extends Everyday {
    Correlation(Scale scale) {
        int n = size(scale.pick(2601, 451, 271, 43));
        int m = size(scale.pick(2001, 331, 251, 37));
        double[][] data = input(doubles(n, m, 0, 10));
        double[] mean = scratch(new double[m]);
        double[] deviation = scratch(new double[m]);
        double[][] z = scratch(new double[n][m]);
        double[][] r = output(new double[m][m]);
        tasks(graph -> graph.task("correlate", Correlation::correlate, n, m, data, mean, deviation, z, r));
        streams(() -> {
            parallel(m, j -> describe(j, n, data, mean, deviation));
            parallel(n, i -> {
                for (int j = 0; j < m; j++) {
                    z[i][j] = (data[i][j] - mean[j]) / (Math.sqrt(n) * deviation[j]);
                }
            });
            parallel(m, i -> row(i, n, m, z, r));
        });
    }

    static void correlate(int n, int m, double[][] data, double[] mean, double[] deviation, double[][] z,
            double[][] r) {
        for (@Parallel int j = 0; j < m; j++) {
            describe(j, n, data, mean, deviation);
        }
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < m; j++) {
                z[i][j] = (data[i][j] - mean[j]) / (Math.sqrt(n) * deviation[j]);
            }
        }
        for (@Parallel int i = 0; i < m; i++) {
            row(i, n, m, z, r);
        }
    }

    private static void describe(int j, int n, double[][] data, double[] mean, double[] deviation) {
        double sum = 0;
        for (int i = 0; i < n; i++) {
            sum += data[i][j];
        }
        mean[j] = sum / n;
        double squares = 0;
        for (int i = 0; i < n; i++) {
            squares += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
        }
        double spread = Math.sqrt(squares / n);
        deviation[j] = spread <= 0.1 ? 1 : spread;
    }

    private static void row(int i, int n, int m, double[][] z, double[][] r) {
        r[i][i] = 1;
        for (int j = i + 1; j < m; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) {
                sum += z[k][i] * z[k][j];
            }
            r[i][j] = sum;
            r[j][i] = sum;
        }
    }
}
