package tornado.benchmarks.applications;

import java.util.concurrent.atomic.DoubleAdder;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The discount that was given on the orders of one year that were small. */
final class FilteredSum extends Everyday {
    FilteredSum(Scale scale) {
        int n = size(scale.pick(15_000_017, 1_500_007, 100_003, 1001));
        int first = scalar(365);
        int last = scalar(730);
        IntArray day = input(IntArray.fromArray(ints(n, 0, 1461)));
        // The shares are those of the sectors that hold an order which has passed the tests before.
        IntArray quantity = part(0.9, input(IntArray.fromArray(ints(n, 1, 50))));
        DoubleArray price = part(0.39, input(DoubleArray.fromArray(doubles(n, 1, 1000))));
        DoubleArray discount = part(0.39, input(DoubleArray.fromArray(doubles(n, 0, 0.1))));
        DoubleArray total = updated(new DoubleArray(1));
        tolerance(1e-10);
        tasks(graph -> graph.task("query", FilteredSum::query, first, last, day, quantity, price, discount, total));
        streams(() -> {
            DoubleAdder sums = new DoubleAdder();
            Chunks.inParallel(n, (from, to) -> {
                double sum = 0;
                for (int i = from; i < to; i++) {
                    if (day.get(i) >= first && day.get(i) < last && quantity.get(i) < 24) {
                        sum += price.get(i) * discount.get(i);
                    }
                }
                sums.add(sum);
            });
            total.set(0, sums.sum());
        });
    }

    static void query(int first, int last, IntArray day, IntArray quantity, DoubleArray price, DoubleArray discount,
            @Reduce DoubleArray total) {
        for (@Parallel int i = 0; i < day.getSize(); i++) {
            if (day.get(i) >= first && day.get(i) < last && quantity.get(i) < 24) {
                total.set(0, total.get(0) + price.get(i) * discount.get(i));
            }
        }
    }
}
