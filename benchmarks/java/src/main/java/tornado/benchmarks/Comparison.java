package tornado.benchmarks;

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
    private TornadoExecutionPlan plan;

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

    static void requireClose(String name, FloatArray device, float[] streams, float tolerance) {
        for (int i = 0; i < streams.length; i++) {
            if (!(Math.abs(device.get(i) - streams[i]) <= tolerance)) {
                throw new IllegalStateException(
                        name + "[" + i + "] is " + device.get(i) + " on the device, but " + streams[i] + " in Java");
            }
        }
    }
}
