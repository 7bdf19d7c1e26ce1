package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** G = (A B) (C D), as three tasks of one method. */
final class ThreeProducts extends Everyday {
    ThreeProducts(Scale scale) {
        int n = size(scale.pick(1201, 181, 199, 29));
        int m = size(scale.pick(1301, 193, 211, 31));
        int p = size(scale.pick(1401, 211, 223, 37));
        int q = size(scale.pick(1501, 223, 229, 41));
        int r = size(scale.pick(1601, 233, 241, 43));
        double[][] a = input(doubles(n, p, -1, 1));
        double[][] b = input(doubles(p, m, -1, 1));
        double[][] c = input(doubles(m, r, -1, 1));
        double[][] d = input(doubles(r, q, -1, 1));
        double[][] ab = scratch(new double[n][m]);
        double[][] cd = scratch(new double[m][q]);
        double[][] g = output(new double[n][q]);
        tasks(graph -> graph.task("ab", ThreeProducts::multiply, a, b, ab).task("cd", ThreeProducts::multiply, c, d, cd)
                .task("g", ThreeProducts::multiply, ab, cd, g));
        streams(() -> {
            parallel(n, i -> row(i, a, b, ab));
            parallel(m, i -> row(i, c, d, cd));
            parallel(n, i -> row(i, ab, cd, g));
        });
    }

    static void multiply(double[][] left, double[][] right, double[][] result) {
        for (@Parallel int i = 0; i < left.length; i++) {
            for (@Parallel int j = 0; j < right[0].length; j++) {
                result[i][j] = product(i, j, left, right);
            }
        }
    }

    private static void row(int i, double[][] left, double[][] right, double[][] result) {
        for (int j = 0; j < right[0].length; j++) {
            result[i][j] = product(i, j, left, right);
        }
    }

    private static double product(int i, int j, double[][] left, double[][] right) {
        double sum = 0;
        for (int k = 0; k < right.length; k++) {
            sum += left[i][k] * right[k][j];
        }
        return sum;
    }
}
