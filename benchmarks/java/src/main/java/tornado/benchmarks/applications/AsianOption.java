package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** What an option on a share's mean price pays, along random paths from a linear congruential generator. */
final class AsianOption extends Everyday {
    AsianOption(Scale scale) {
        int paths = size(scale.pick(1_000_003, 20_011, 4099, 71));
        int days = size(scale.pick(251, 251, 51, 21));
        double strike = scalar(100.0);
        LongArray seeds = input(LongArray.fromArray(random.longs(paths).toArray()));
        DoubleArray payoffs = output(new DoubleArray(paths));
        tasks(graph -> graph.task("simulate", AsianOption::simulate, days, strike, seeds, payoffs));
        streams(() -> parallel(paths, i -> payoffs.set(i, payoff(seeds.get(i), days, strike))));
    }

    static void simulate(int days, double strike, LongArray seeds, DoubleArray payoffs) {
        for (@Parallel int i = 0; i < seeds.getSize(); i++) {
            payoffs.set(i, payoff(seeds.get(i), days, strike));
        }
    }

    private static double payoff(long seed, int days, double strike) {
        long state = seed;
        double price = 100;
        double sum = 0;
        for (int day = 0; day < days; day++) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            double shock = (state >>> 11) * 0x1p-53 - 0.5;
            price *= 1.0002 + 0.04 * shock;
            sum += price;
        }
        return Math.max(sum / days - strike, 0);
    }
}
