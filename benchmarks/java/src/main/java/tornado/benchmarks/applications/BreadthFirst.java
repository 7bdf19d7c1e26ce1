package tornado.benchmarks.applications;

import java.util.Arrays;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** One level of a breadth-first search: marks the unvisited neighbours of the vertices at the present depth. */
final class BreadthFirst extends Everyday {
    BreadthFirst(Scale scale) {
        int n = size(scale.pick(8_000_009, 400_009, 20_011, 301));
        int depth = scalar(2);
        int[] start = ints(n + 1, 1, 12);
        start[0] = 0;
        Arrays.parallelPrefix(start, Integer::sum);
        input(start);
        // A quarter of the vertices are at the depth, and their edges lie in under half of the sectors.
        int[] edges = part(0.45, input(ints(start[n], 0, n)));
        int[] level = input(ints(n, -1, depth + 1));
        boolean[] reached = part(0.5, updated(new boolean[n])); // written, but not read
        tasks(graph -> graph.task("expand", BreadthFirst::expand, n, depth, start, edges, level, reached));
        streams(() -> parallel(n, v -> visit(v, depth, start, edges, level, reached)));
    }

    static void expand(int n, int depth, int[] start, int[] edges, int[] level, boolean[] reached) {
        for (@Parallel int v = 0; v < n; v++) {
            visit(v, depth, start, edges, level, reached);
        }
    }

    private static void visit(int v, int depth, int[] start, int[] edges, int[] level, boolean[] reached) {
        if (level[v] == depth) {
            for (int e = start[v]; e < start[v + 1]; e++) {
                int neighbour = edges[e];
                if (level[neighbour] < 0) {
                    reached[neighbour] = true;
                }
            }
        }
    }
}
