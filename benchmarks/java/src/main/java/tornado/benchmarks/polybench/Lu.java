package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Replaces a matrix by its LU factors, by Gaussian elimination without pivoting. */
final class Lu extends Everyday {
    Lu(Scale scale) {
        int n = size(scale.pick(2001, 501, 101, 29));
        float[] values = floats(n * n, -1, 1);
        for (int i = 0; i < n; i++) {
            values[i * n + i] += n;
        }
        float[] a = updated(values);
        tasks(graph -> graph.task("factorise", Lu::factorise, n, a));
        streams(() -> {
            for (int pivot = 0; pivot < n; pivot++) {
                int k = pivot;
                parallel(k + 1, n, i -> {
                    float factor = a[i * n + k] / a[k * n + k];
                    a[i * n + k] = factor;
                    for (int j = k + 1; j < n; j++) {
                        a[i * n + j] -= factor * a[k * n + j];
                    }
                });
            }
        });
    }

    static void factorise(int n, float[] a) {
        for (int k = 0; k < n; k++) {
            for (@Parallel int i = k + 1; i < n; i++) {
                a[i * n + k] /= a[k * n + k];
            }
            for (@Parallel int i = k + 1; i < n; i++) {
                for (@Parallel int j = k + 1; j < n; j++) {
                    a[i * n + j] -= a[i * n + k] * a[k * n + j];
                }
            }
        }
    }
}
