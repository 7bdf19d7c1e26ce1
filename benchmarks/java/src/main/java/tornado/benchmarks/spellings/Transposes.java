package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Ways to transpose a square matrix. */
final class Transposes extends Spelled {
    private final int n;

    Transposes(Scale scale) {
        n = size(scale.pick(7001, 1801, 501, 37));
    }

    Spelled flat(Task3<FloatArray, FloatArray, Integer> kernel) {
        FloatArray from = randomInput(n * n);
        FloatArray to = output(new FloatArray(n * n));
        tasks(graph -> graph.task(TASK, kernel, from, to, n));
        return this;
    }

    Spelled onGrid() {
        return flat(Transposes::nested).withSquareGrid(n);
    }

    Spelled inRows() {
        float[][] from = input(floats(n, n, -1, 1));
        float[][] to = output(new float[n][n]);
        tasks(graph -> graph.task(TASK, Transposes::rows, from, to));
        return this;
    }

    static void nested(FloatArray from, FloatArray to, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                to.set(j * n + i, from.get(i * n + j));
            }
        }
    }

    static void swapped(FloatArray from, FloatArray to, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                to.set(i * n + j, from.get(j * n + i));
            }
        }
    }

    static void outer(FloatArray from, FloatArray to, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                to.set(j * n + i, from.get(i * n + j));
            }
        }
    }

    static void flattened(FloatArray from, FloatArray to, int n) {
        for (@Parallel int t = 0; t < n * n; t++) {
            to.set(t % n * n + t / n, from.get(t));
        }
    }

    static void rows(float[][] from, float[][] to) {
        for (@Parallel int i = 0; i < from.length; i++) {
            for (@Parallel int j = 0; j < to.length; j++) {
                to[j][i] = from[i][j];
            }
        }
    }
}
