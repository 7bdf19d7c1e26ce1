package tornado.benchmarks;

import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** One computation twice: as a kernel, and as the same loops over {@code float[]} in a parallel stream. */
@State(Scope.Benchmark)
public abstract class Comparison {
    /** Enough for the stream to balance its load, and few enough that it costs nothing per element. */
    private static final int CHUNKS = 16 * (ForkJoinPool.getCommonPoolParallelism() + 1);

    private TornadoExecutionPlan plan;

    /** A loop over the indices from {@code from} up to, but not including, {@code to}. */
    interface Chunk {
        void run(int from, int to);
    }

    /** Makes the data for both sides. The plan keeps the inputs on the device and fetches the results every time. */
    abstract TornadoExecutionPlan prepare();

    /** Throws unless the two sides' results agree. */
    abstract void compare();

    abstract void runInStreams();

    /** Runs each side once, so that either can be checked against the other. */
    @Setup
    public void setUp() {
        plan = prepare();
        device();
        streams();
    }

    @TearDown
    public void tearDown() throws TornadoExecutionPlanException {
        plan.close();
        compare();
    }

    @Benchmark
    public void device() {
        plan.execute();
    }

    @Benchmark
    public void streams() {
        runInStreams();
    }

    static void inParallel(long count, Chunk loop) {
        IntStream.range(0, CHUNKS).parallel()
                .forEach(chunk -> loop.run((int) (count * chunk / CHUNKS), (int) (count * (chunk + 1) / CHUNKS)));
    }

    static void requireClose(String name, FloatArray device, float[] streams, float tolerance) {
        for (int i = 0; i < streams.length; i++) {
            if (!(Math.abs(device.get(i) - streams[i]) <= tolerance)) {
                throw new IllegalStateException(
                        name + "[" + i + "] is " + device.get(i) + " on the device, but " + streams[i] + " in Java");
            }
        }
    }
}
