package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Ways to multiply two square matrices. */
final class MatrixProducts extends Spelled {
    private final int n;

    MatrixProducts(Scale scale) {
        n = size(scale.pick(2001, 501, 251, 37));
    }

    Spelled flat(Task4<FloatArray, FloatArray, FloatArray, Integer> kernel) {
        FloatArray a = randomInput(n * n);
        FloatArray b = randomInput(n * n);
        FloatArray c = output(new FloatArray(n * n));
        tasks(graph -> graph.task(TASK, kernel, a, b, c, n));
        return this;
    }

    Spelled onGrid() {
        return flat(MatrixProducts::nested).withSquareGrid(n);
    }

    Spelled inRows() {
        float[][] a = input(floats(n, n, -1, 1));
        float[][] b = input(floats(n, n, -1, 1));
        float[][] c = output(new float[n][n]);
        tasks(graph -> graph.task(TASK, MatrixProducts::rows, a, b, c));
        return this;
    }

    static void nested(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void outer(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void swapped(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int j = 0; j < n; j++) {
            for (@Parallel int i = 0; i < n; i++) {
                float sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void ikj(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                c.set(i * n + j, 0);
            }
            for (int k = 0; k < n; k++) {
                float factor = a.get(i * n + k);
                for (int j = 0; j < n; j++) {
                    c.set(i * n + j, c.get(i * n + j) + factor * b.get(k * n + j));
                }
            }
        }
    }

    static void inPlace(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                c.set(i * n + j, 0);
                for (int k = 0; k < n; k++) {
                    c.set(i * n + j, c.get(i * n + j) + a.get(i * n + k) * b.get(k * n + j));
                }
            }
        }
    }

    static void descending(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = n - 1; k >= 0; k--) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void flattened(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int t = 0; t < n * n; t++) {
            int i = t / n;
            int j = t % n;
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += a.get(i * n + k) * b.get(k * n + j);
            }
            c.set(t, sum);
        }
    }

    static void triangular(FloatArray a, FloatArray b, FloatArray c, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k <= i; k++) {
                    sum += a.get(i * n + k) * b.get(k * n + j);
                }
                c.set(i * n + j, sum);
            }
        }
    }

    static void rows(float[][] a, float[][] b, float[][] c) {
        for (@Parallel int i = 0; i < c.length; i++) {
            for (@Parallel int j = 0; j < c[0].length; j++) {
                float sum = 0;
                for (int k = 0; k < b.length; k++) {
                    sum += a[i][k] * b[k][j];
                }
                c[i][j] = sum;
            }
        }
    }
}
