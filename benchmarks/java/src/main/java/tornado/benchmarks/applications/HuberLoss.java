package tornado.benchmarks.applications;

import java.util.concurrent.atomic.DoubleAdder;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The Huber loss of a line through some points, as two tasks: each point's loss, then their sum. */
final class HuberLoss extends Everyday {
    HuberLoss(Scale scale) {
        int n = size(scale.pick(30_000_001, 2_000_003, 100_003, 1001));
        float slope = scalar(0.7f);
        float offset = scalar(0.1f);
        FloatArray x = input(FloatArray.fromArray(floats(n, -2, 2)));
        FloatArray y = input(FloatArray.fromArray(floats(n, -2, 2)));
        FloatArray losses = scratch(new FloatArray(n));
        FloatArray total = updated(new FloatArray(1));
        tolerance(1e-4);
        tasks(graph -> graph.task("losses", HuberLoss::losses, slope, offset, x, y, losses)
                .task("sum", HuberLoss::sum, losses, total));
        // A float that takes millions of terms in order drops most of their bits.
        reference(() -> {
            losses(slope, offset, x, y, losses);
            double sum = 0;
            for (int i = 0; i < n; i++) {
                sum += losses.get(i);
            }
            total.set(0, (float) sum);
        });
        streams(() -> {
            Chunks.inParallel(n, (from, to) -> {
                for (int i = from; i < to; i++) {
                    losses.set(i, loss(slope * x.get(i) + offset - y.get(i)));
                }
            });
            DoubleAdder sums = new DoubleAdder();
            Chunks.inParallel(n, (from, to) -> {
                float sum = 0;
                for (int i = from; i < to; i++) {
                    sum += losses.get(i);
                }
                sums.add(sum);
            });
            total.set(0, sums.floatValue());
        });
    }

    static void losses(float slope, float offset, FloatArray x, FloatArray y, FloatArray losses) {
        for (@Parallel int i = 0; i < x.getSize(); i++) {
            losses.set(i, loss(slope * x.get(i) + offset - y.get(i)));
        }
    }

    static void sum(FloatArray losses, @Reduce FloatArray total) {
        for (@Parallel int i = 0; i < losses.getSize(); i++) {
            total.set(0, total.get(0) + losses.get(i));
        }
    }

    private static float loss(float error) {
        return Math.abs(error) <= 1 ? 0.5f * error * error : Math.abs(error) - 0.5f;
    }
}
