package tornado.benchmarks.polybench;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The shortest paths between all pairs of nodes. A step changes neither its own row nor its own column. */
final class FloydWarshall extends Everyday {
    FloydWarshall(Scale scale) {
        int n = size(scale.pick(1501, 301, 83, 29));
        int[][] lengths = new int[n][];
        for (int i = 0; i < n; i++) {
            lengths[i] = ints(n, 1, 1000);
            lengths[i][i] = 0;
        }
        int[][] path = updated(lengths);
        tasks(graph -> graph.task("shorten", FloydWarshall::shorten, n, path));
        streams(() -> {
            for (int via = 0; via < n; via++) {
                int k = via;
                parallel(n, i -> {
                    for (int j = 0; j < n; j++) {
                        path[i][j] = Math.min(path[i][j], path[i][k] + path[k][j]);
                    }
                });
            }
        });
    }

    static void shorten(int n, int[][] path) {
        for (int k = 0; k < n; k++) {
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = 0; j < n; j++) {
                    if (i != k && j != k) {
                        path[i][j] = Math.min(path[i][j], path[i][k] + path[k][j]);
                    }
                }
            }
        }
    }
}
