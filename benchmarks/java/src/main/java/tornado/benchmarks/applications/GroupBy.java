package tornado.benchmarks.applications;

import java.util.Arrays;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Adds each sale to its shop's revenue and count. */
final class GroupBy extends Everyday {
    GroupBy(Scale scale) {
        int n = size(scale.pick(20_000_003, 6_000_011, 100_003, 1001));
        int shops = size(scale.pick(501, 501, 101, 11));
        int[] shop = input(ints(n, 0, shops));
        double[] amount = input(doubles(n, 0, 100));
        double[] revenue = updated(new double[shops]);
        int[] sales = updated(new int[shops]);
        tolerance(1e-10);
        tasks(graph -> graph.task("total", GroupBy::total, shop, amount, revenue, sales));
        streams(() -> Chunks.inParallel(n, (from, to) -> {
            double[] ownRevenue = new double[shops];
            int[] ownSales = new int[shops];
            for (int i = from; i < to; i++) {
                ownRevenue[shop[i]] += amount[i];
                ownSales[shop[i]]++;
            }
            synchronized (revenue) {
                Arrays.setAll(revenue, s -> revenue[s] + ownRevenue[s]);
                Arrays.setAll(sales, s -> sales[s] + ownSales[s]);
            }
        }));
    }

    static void total(int[] shop, double[] amount, double[] revenue, int[] sales) {
        for (@Parallel int i = 0; i < shop.length; i++) {
            revenue[shop[i]] += amount[i];
            sales[shop[i]]++;
        }
    }
}
