package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** Attention with several heads, in which each token sees itself and those before it. */
final class CausalAttention extends Everyday {
    CausalAttention(Scale scale) {
        int heads = size(scale.pick(24, 6, 3, 2));
        int n = size(scale.pick(1001, 211, 75, 19));
        int depth = size(scale.pick(64, 48, 24, 12));
        float[] q = input(floats(heads * n * depth, -1, 1));
        float[] k = input(floats(heads * n * depth, -1, 1));
        float[] v = input(floats(heads * n * depth, -1, 1));
        float[] scores = scratch(new float[heads * n * n]);
        float[] out = output(new float[heads * n * depth]);
        tolerance(1e-5);
        tasks(graph -> graph.task("attend", CausalAttention::attend, heads, n, depth, q, k, v, scores, out));
        streams(() -> parallel(heads * n, row -> token(row / n, row % n, n, depth, q, k, v, scores, out)));
    }

    static void attend(int heads, int n, int depth, float[] q, float[] k, float[] v, float[] scores, float[] out) {
        for (@Parallel int h = 0; h < heads; h++) {
            for (@Parallel int i = 0; i < n; i++) {
                token(h, i, n, depth, q, k, v, scores, out);
            }
        }
    }

    private static void token(int h, int i, int n, int depth, float[] q, float[] k, float[] v, float[] scores,
            float[] out) {
        int row = h * n + i;
        float scale = 1 / (float) Math.sqrt(depth);
        float max = Float.NEGATIVE_INFINITY;
        for (int j = 0; j <= i; j++) {
            float score = 0;
            for (int d = 0; d < depth; d++) {
                score += q[row * depth + d] * k[(h * n + j) * depth + d];
            }
            scores[row * n + j] = score * scale;
            max = Math.max(max, score * scale);
        }
        float sum = 0;
        for (int j = 0; j <= i; j++) {
            scores[row * n + j] = TornadoMath.exp(scores[row * n + j] - max);
            sum += scores[row * n + j];
        }
        for (int d = 0; d < depth; d++) {
            float value = 0;
            for (int j = 0; j <= i; j++) {
                value += scores[row * n + j] * v[(h * n + j) * depth + d];
            }
            out[row * depth + d] = value / sum;
        }
    }
}
