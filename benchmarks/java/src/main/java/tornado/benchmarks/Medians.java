package tornado.benchmarks;

import java.time.Duration;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/** Repeats a measurement, and takes the median. */
final class Medians {
    private static final int FEWEST_SAMPLES = 5;

    private Medians() {
    }

    static double of(DoubleStream samples) {
        double[] sorted = samples.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** Warms up for as long as it then measures. */
    static double over(Duration period, DoubleSupplier measurement) {
        sample(period, 1, measurement);
        return of(sample(period, FEWEST_SAMPLES, measurement));
    }

    /** The microseconds that the action takes, by the host's clock. */
    static double time(Runnable action) {
        long start = System.nanoTime();
        action.run();
        return (System.nanoTime() - start) / 1e3;
    }

    private static DoubleStream sample(Duration period, int fewest, DoubleSupplier measurement) {
        DoubleStream.Builder samples = DoubleStream.builder();
        long deadline = System.nanoTime() + period.toNanos();
        for (int count = 0; count < fewest || System.nanoTime() < deadline; count++) {
            samples.add(measurement.getAsDouble());
        }
        return samples.build();
    }
}
