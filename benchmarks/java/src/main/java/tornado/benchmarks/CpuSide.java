package tornado.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.twins.CCompiler;
import tornado.benchmarks.twins.CTwin;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** JMH's view of one side of one benchmark. Each gets a JVM of its own, where no other side's idle threads spin. */
@State(Scope.Benchmark)
public class CpuSide {
    /** Stands for {@link Suite#smallSaxpy} where a benchmark's name would be. */
    static final String SMALL = "small";

    /** Who does the work. */
    public enum Side { DEVICE, STREAMS, OPENMP, PEER }

    /** The name of a constant of {@link Suite}. */
    @Param("SAXPY")
    public String entry;

    /** The side to time. */
    @Param({"DEVICE", "STREAMS", "OPENMP"})
    public Side side;

    private FloatWorkload workload;
    private Runnable work;

    /** Makes the data, and compiles. */
    @Setup
    public void setUp() {
        workload = entry.equals(SMALL) ? Suite.smallSaxpy() : Suite.valueOf(entry).create(Scale.CPU);
        work = switch (side) {
            case DEVICE -> workload.plan(DataTransferMode.EVERY_EXECUTION)::execute;
            case STREAMS -> workload::runInStreams;
            case OPENMP -> new CTwin(CCompiler.OPENMP, Suite.valueOf(entry), workload);
            case PEER -> Peer.find().orElseThrow().prepare(Suite.valueOf(entry), workload);
        };
        work.run();
    }

    /** What is timed. */
    @Benchmark
    public void run() {
        work.run();
    }

    /** Checks the last results against the streams'. */
    @TearDown
    public void tearDown() {
        if (work instanceof Peer.Task task) {
            task.storeResults();
        }
        if (side != Side.STREAMS) {
            workload.check("the " + side + " side");
        }
    }
}
