package tornado.benchmarks.applications;

import java.util.Arrays;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The mean squared distance from each query to its five nearest points, which are kept sorted by insertion. */
final class NearestNeighbours extends Everyday {
    private static final int K = 5;

    NearestNeighbours(Scale scale) {
        int n = size(scale.pick(100_003, 2003, 1001, 71));
        int m = size(scale.pick(4001, 2501, 301, 43));
        float[][] queries = input(floats(n, 3, 0, 1));
        float[][] points = input(floats(m, 3, 0, 1));
        float[] spread = output(new float[n]);
        tasks(graph -> graph.task("search", NearestNeighbours::search, queries, points, spread));
        streams(() -> parallel(n, i -> spread[i] = meanOfNearest(queries[i], points)));
    }

    static void search(float[][] queries, float[][] points, float[] spread) {
        for (@Parallel int i = 0; i < queries.length; i++) {
            spread[i] = meanOfNearest(queries[i], points);
        }
    }

    private static float meanOfNearest(float[] query, float[][] points) {
        float[] best = new float[K];
        Arrays.fill(best, Float.MAX_VALUE);
        for (float[] point : points) {
            float dx = point[0] - query[0];
            float dy = point[1] - query[1];
            float dz = point[2] - query[2];
            float distance = dx * dx + dy * dy + dz * dz;
            if (distance < best[K - 1]) {
                int at = K - 1;
                while (at > 0 && best[at - 1] > distance) {
                    best[at] = best[at - 1];
                    at--;
                }
                best[at] = distance;
            }
        }
        float sum = 0;
        for (float distance : best) {
            sum += distance;
        }
        return sum / K;
    }
}
