package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The two products of a biconjugate gradient step, q = A p and s = A' r, as two tasks. */
final class Bicg extends Everyday {
    Bicg(Scale scale) {
        int n = size(scale.pick(8101, 1601, 551, 67));
        int m = size(scale.pick(7901, 1451, 501, 61));
        double[] a = input(doubles(n * m, -1, 1));
        double[] p = input(doubles(m, -1, 1));
        double[] r = input(doubles(n, -1, 1));
        double[] q = output(new double[n]);
        double[] s = output(new double[m]);
        tasks(graph -> graph.task("rows", Bicg::rows, n, m, a, p, q).task("columns", Bicg::columns, n, m, a, r, s));
        streams(() -> {
            parallel(n, i -> row(i, m, a, p, q));
            parallel(m, j -> column(j, n, m, a, r, s));
        });
    }

    static void rows(int n, int m, double[] a, double[] p, double[] q) {
        for (@Parallel int i = 0; i < n; i++) {
            row(i, m, a, p, q);
        }
    }

    static void columns(int n, int m, double[] a, double[] r, double[] s) {
        for (@Parallel int j = 0; j < m; j++) {
            column(j, n, m, a, r, s);
        }
    }

    private static void row(int i, int m, double[] a, double[] p, double[] q) {
        q[i] = 0;
        for (int j = 0; j < m; j++) {
            q[i] += a[i * m + j] * p[j];
        }
    }

    private static void column(int j, int n, int m, double[] a, double[] r, double[] s) {
        s[j] = 0;
        for (int i = 0; i < n; i++) {
            s[j] += r[i] * a[i * m + j];
        }
    }
}
