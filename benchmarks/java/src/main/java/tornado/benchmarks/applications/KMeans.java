package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Shape;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The assignment step of k-means: each point joins its nearest centre. */
final class KMeans extends Everyday {
    KMeans(Scale scale) {
        int n = size(scale.pick(2_000_003, 50_021, 4099, 301));
        int k = size(scale.pick(21, 21, 21, 5));
        int features = size(13);
        float[] points = input(floats(n * features, 0, 1));
        float[] centres = input(floats(k * features, 0, 1));
        int[] cluster = output(new int[n]);
        // Fused arithmetic can decide a near tie the other way.
        outliers(Arithmetic.current() == Arithmetic.FAST ? 0.0001 : 0);
        tasks(graph -> graph.task("assign", KMeans::assign, n, k, features, points, centres, cluster));
        streams(() -> parallel(n, i -> cluster[i] = nearest(i, k, features, points, centres)));
        launch("kmeans", Shape.linear(Math.ceilDiv(n, 256), 256));
    }

    static void assign(int n, int k, int features, float[] points, float[] centres, int[] cluster) {
        for (@Parallel int i = 0; i < n; i++) {
            cluster[i] = nearest(i, k, features, points, centres);
        }
    }

    private static int nearest(int i, int k, int features, float[] points, float[] centres) {
        int best = 0;
        float least = Float.MAX_VALUE;
        for (int c = 0; c < k; c++) {
            float distance = 0;
            for (int f = 0; f < features; f++) {
                float difference = points[i * features + f] - centres[c * features + f];
                distance += difference * difference;
            }
            if (distance < least) {
                least = distance;
                best = c;
            }
        }
        return best;
    }
}
