package tornado.benchmarks.applications;

import java.util.stream.IntStream;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The cheapest way down a grid to each cell, moving at most one column aside in each row. */
final class Pathfinder extends Everyday {
    Pathfinder(Scale scale) {
        int rows = size(scale.pick(51, 41, 13, 7));
        int columns = size(scale.pick(1_000_003, 100_003, 10_007, 301));
        int[][] wall = input(IntStream.range(0, rows).mapToObj(row -> ints(columns, 0, 10)).toArray(int[][]::new));
        int[][] cost = output(new int[rows][columns]);
        tasks(graph -> graph.task("descend", Pathfinder::descend, rows, columns, wall, cost));
        streams(() -> {
            System.arraycopy(wall[0], 0, cost[0], 0, columns);
            IntStream.range(1, rows).forEach(y -> Chunks.inParallel(columns, (from, to) -> {
                for (int x = from; x < to; x++) {
                    cost[y][x] = wall[y][x] + cheapest(cost[y - 1], x, columns);
                }
            }));
        });
    }

    static void descend(int rows, int columns, int[][] wall, int[][] cost) {
        for (@Parallel int x = 0; x < columns; x++) {
            cost[0][x] = wall[0][x];
        }
        for (int y = 1; y < rows; y++) {
            for (@Parallel int x = 0; x < columns; x++) {
                cost[y][x] = wall[y][x] + cheapest(cost[y - 1], x, columns);
            }
        }
    }

    private static int cheapest(int[] above, int x, int columns) {
        int least = above[x];
        if (x > 0) {
            least = Math.min(least, above[x - 1]);
        }
        if (x < columns - 1) {
            least = Math.min(least, above[x + 1]);
        }
        return least;
    }
}
