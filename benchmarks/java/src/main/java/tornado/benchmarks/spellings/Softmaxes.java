package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task4;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Ways to take the softmax of each row of some square matrices of scores, one for each head. */
final class Softmaxes extends Spelled {
    private final int heads;
    private final int n;

    Softmaxes(Scale scale) {
        heads = size(scale.pick(48, 6, 3, 2));
        n = size(scale.pick(1001, 601, 341, 37));
        tolerance(1e-5);
    }

    Spelled flat(Task4<FloatArray, FloatArray, Integer, Integer> kernel) {
        return writing(output(new FloatArray(heads * n * n)), kernel);
    }

    Spelled onGrid() {
        return flat(Softmaxes::plain).withLinearGrid(heads * n);
    }

    /** The weights beyond the diagonal stay zero. */
    Spelled masked() {
        return writing(updated(new FloatArray(heads * n * n)), Softmaxes::causal);
    }

    Spelled inRows() {
        float[][] scores = input(floats(heads * n, n, -1, 1));
        float[][] weights = output(new float[heads * n][n]);
        tasks(graph -> graph.task(TASK, Softmaxes::rows, scores, weights));
        return this;
    }

    private Spelled writing(FloatArray weights, Task4<FloatArray, FloatArray, Integer, Integer> kernel) {
        FloatArray scores = randomInput(heads * n * n);
        tasks(graph -> graph.task(TASK, kernel, scores, weights, heads, n));
        return this;
    }

    static void plain(FloatArray scores, FloatArray weights, int heads, int n) {
        for (@Parallel int i = 0; i < heads * n; i++) {
            softmax(scores, weights, i * n, n);
        }
    }

    static void overHeads(FloatArray scores, FloatArray weights, int heads, int n) {
        for (@Parallel int h = 0; h < heads; h++) {
            for (@Parallel int i = 0; i < n; i++) {
                softmax(scores, weights, (h * n + i) * n, n);
            }
        }
    }

    static void causal(FloatArray scores, FloatArray weights, int heads, int n) {
        for (@Parallel int h = 0; h < heads; h++) {
            for (@Parallel int i = 0; i < n; i++) {
                softmax(scores, weights, (h * n + i) * n, i + 1);
            }
        }
    }

    private static void softmax(FloatArray scores, FloatArray weights, int start, int count) {
        float max = Float.NEGATIVE_INFINITY;
        for (int j = 0; j < count; j++) {
            max = Math.max(max, scores.get(start + j));
        }
        float sum = 0;
        for (int j = 0; j < count; j++) {
            float weight = TornadoMath.exp(scores.get(start + j) - max);
            weights.set(start + j, weight);
            sum += weight;
        }
        for (int j = 0; j < count; j++) {
            weights.set(start + j, weights.get(start + j) / sum);
        }
    }

    /** Counts through the row's own places, and finds the maximum by comparing, from the first score on. */
    static void ranges(FloatArray scores, FloatArray weights, int heads, int n) {
        for (@Parallel int i = 0; i < heads * n; i++) {
            int start = i * n;
            int end = start + n;
            float max = scores.get(start);
            for (int at = start + 1; at < end; at++) {
                if (scores.get(at) > max) {
                    max = scores.get(at);
                }
            }
            float sum = 0;
            for (int at = start; at < end; at++) {
                weights.set(at, TornadoMath.exp(scores.get(at) - max));
                sum += weights.get(at);
            }
            for (int at = start; at < end; at++) {
                weights.set(at, weights.get(at) / sum);
            }
        }
    }

    static void rows(float[][] scores, float[][] weights) {
        for (@Parallel int i = 0; i < scores.length; i++) {
            float max = Float.NEGATIVE_INFINITY;
            for (float score : scores[i]) {
                max = Math.max(max, score);
            }
            float[] row = weights[i];
            float sum = 0;
            for (int j = 0; j < row.length; j++) {
                row[j] = TornadoMath.exp(scores[i][j] - max);
                sum += row[j];
            }
            for (int j = 0; j < row.length; j++) {
                row[j] /= sum;
            }
        }
    }
}
