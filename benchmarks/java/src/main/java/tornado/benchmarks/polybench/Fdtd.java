package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Maxwell's equations in a plane by finite differences, driven along the top edge. */
final class Fdtd extends Everyday {
    Fdtd(Scale scale) {
        int n = size(scale.pick(4001, 401, 151, 29));
        int m = size(scale.pick(4403, 523, 171, 37));
        int steps = timeSteps(scale.pick(20, 30, 4, 3));
        float[] source = input(floats(steps, -1, 1));
        float[][] ex = updated(floats(n, m, -1, 1));
        float[][] ey = updated(floats(n, m, -1, 1));
        float[][] hz = updated(floats(n, m, -1, 1));
        tasks(graph -> graph.task("propagate", Fdtd::propagate, n, m, steps, source, ex, ey, hz));
        streams(() -> {
            for (int t = 0; t < steps; t++) {
                float drive = source[t];
                parallel(n, i -> {
                    for (int j = 0; j < m; j++) {
                        ey[i][j] = i == 0 ? drive : ey[i][j] - 0.5f * (hz[i][j] - hz[i - 1][j]);
                    }
                    for (int j = 1; j < m; j++) {
                        ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
                    }
                });
                parallel(n - 1, i -> {
                    for (int j = 0; j < m - 1; j++) {
                        hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
                    }
                });
            }
        });
    }

    static void propagate(int n, int m, int steps, float[] source, float[][] ex, float[][] ey, float[][] hz) {
        for (int t = 0; t < steps; t++) {
            for (@Parallel int j = 0; j < m; j++) {
                ey[0][j] = source[t];
            }
            for (@Parallel int i = 1; i < n; i++) {
                for (@Parallel int j = 0; j < m; j++) {
                    ey[i][j] -= 0.5f * (hz[i][j] - hz[i - 1][j]);
                }
            }
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = 1; j < m; j++) {
                    ex[i][j] -= 0.5f * (hz[i][j] - hz[i][j - 1]);
                }
            }
            for (@Parallel int i = 0; i < n - 1; i++) {
                for (@Parallel int j = 0; j < m - 1; j++) {
                    hz[i][j] -= 0.7f * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
                }
            }
        }
    }
}
