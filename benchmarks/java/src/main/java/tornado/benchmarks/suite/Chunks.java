package tornado.benchmarks.suite;

import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;

/** Runs a loop in a parallel stream, as a few long chunks. */
public final class Chunks {
    /** Enough for the stream to balance its load, and few enough that it costs nothing per element. */
    private static final int COUNT = 16 * (ForkJoinPool.getCommonPoolParallelism() + 1);

    /** A loop over some of the indices. */
    public interface Loop {
        /** Runs from {@code from} up to, but not including, {@code to}. */
        void run(int from, int to);
    }

    interface PartialSum {
        float of(int from, int to);
    }

    private Chunks() {
    }

    /** Runs the loop over the indices below {@code count}. */
    public static void inParallel(long count, Loop loop) {
        IntStream.range(0, COUNT).parallel().forEach(chunk -> loop.run(start(count, chunk), start(count, chunk + 1)));
    }

    static float sum(long count, PartialSum part) {
        return (float) IntStream.range(0, COUNT).parallel()
                .mapToDouble(chunk -> part.of(start(count, chunk), start(count, chunk + 1))).sum();
    }

    private static int start(long count, int chunk) {
        return (int) (count * chunk / COUNT);
    }
}
