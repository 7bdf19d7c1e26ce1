package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Throws darts at a quarter circle. Each player's come from a hash of the dart's number. */
final class MonteCarloPi extends Everyday {
    MonteCarloPi(Scale scale) {
        int players = size(scale.pick(1_000_003, 20_011, 4099, 71));
        int darts = size(scale.pick(501, 201, 51, 21));
        int[] hits = output(new int[players]);
        // Fused arithmetic can move a dart across the circle.
        outliers(Arithmetic.current() == Arithmetic.FAST ? 0.001 : 0);
        tasks(graph -> graph.task("play", MonteCarloPi::play, darts, hits));
        streams(() -> parallel(players, i -> hits[i] = score(i, darts)));
    }

    static void play(int darts, int[] hits) {
        for (@Parallel int i = 0; i < hits.length; i++) {
            hits[i] = score(i, darts);
        }
    }

    private static int score(int player, int darts) {
        int hits = 0;
        for (int d = 0; d < darts; d++) {
            float x = uniform(2 * (player * darts + d));
            float y = uniform(2 * (player * darts + d) + 1);
            if (x * x + y * y <= 1) {
                hits++;
            }
        }
        return hits;
    }

    private static float uniform(int counter) {
        int bits = (counter ^ counter >>> 16) * 0x85ebca6b;
        bits = (bits ^ bits >>> 13) * 0xc2b2ae35;
        return ((bits ^ bits >>> 16) >>> 8) / 16777216f;
    }
}
