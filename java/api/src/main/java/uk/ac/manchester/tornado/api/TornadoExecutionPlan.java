package uk.ac.manchester.tornado.api;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.internal.NativePlan;
import uk.ac.manchester.tornado.internal.Platform;

/**
 * Runs task graphs, and owns their compiled kernels and device buffers until it is closed. The {@code with} methods
 * change this plan and return it. Calls from several threads run one after another; different plans run at once.
 *
 * {@snippet :
 * try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
 *     plan.execute();
 * }
 * }
 */
public class TornadoExecutionPlan implements AutoCloseable {
    /** The device of tasks that are given no other. */
    public static TornadoDevice DEFAULT_DEVICE = Platform.DEFAULT_DEVICE;

    private static final AtomicLong PLANS = new AtomicLong();

    private final long id = PLANS.incrementAndGet();
    private final NativePlan plan;
    private final TornadoExecutionResult result;
    private final AtomicLong executions = new AtomicLong();

    /** Creates a plan that runs the graphs in order. Its options are the system properties as they are now. */
    public TornadoExecutionPlan(ImmutableTaskGraph... graphs) {
        plan = new NativePlan(Arrays.stream(graphs).map(ImmutableTaskGraph::graph).toList());
        result = new TornadoExecutionResult(plan);
    }

    /** {@return a device} Throws {@code TornadoBackendNotFound} or {@code TornadoDeviceNotFound} for a bad index. */
    public static TornadoDevice getDevice(int backendIndex, int deviceIndex) {
        return Platform.INSTANCE.getBackend(backendIndex).getDevice(deviceIndex);
    }

    /** {@return the backends and their devices} */
    public static TornadoDeviceMap getTornadoDeviceMap() {
        return new TornadoDeviceMap();
    }

    /** {@return the number of plans that this process has created} */
    public static int getTotalPlans() {
        return PLANS.intValue();
    }

    /**
     * Runs the selected graphs, compiling their tasks if need be, and waits for them. If a kernel does what would throw
     * on the JVM, this throws that exception; the outputs are then unspecified, but the plan can be executed again.
     *
     * @throws uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException if a task cannot be compiled, and
     *         {@code tornado.recover.bailout} is false or the JVM cannot run it instead
     */
    public TornadoExecutionResult execute() {
        plan.execute();
        executions.incrementAndGet();
        return result;
    }

    /** Selects one graph, by its index, until another is selected. */
    public TornadoExecutionPlan withGraph(int graphIndex) {
        plan.select(graphIndex);
        return this;
    }

    /** Selects all the graphs, as at first. */
    public TornadoExecutionPlan withAllGraphs() {
        plan.selectAll();
        return this;
    }

    /** Compiles the selected graphs now, without running them. */
    public TornadoExecutionPlan withPreCompilation() {
        plan.prepare();
        return this;
    }

    /** Executes the selected graphs that many times. */
    public TornadoExecutionPlan withWarmUpIterations(int iterations) {
        if (iterations < 0) {
            throw new IllegalArgumentException("Cannot warm up for " + iterations + " iterations");
        }
        for (int i = 0; i < iterations; i++) {
            plan.execute();
        }
        return this;
    }

    /** Executes the selected graphs again and again, at least once, until that much time has passed. */
    public TornadoExecutionPlan withWarmUpTime(long milliseconds) throws InterruptedException {
        if (milliseconds < 0) {
            throw new IllegalArgumentException("Cannot warm up for " + milliseconds + " ms");
        }
        long start = System.nanoTime();
        do {
            if (Thread.interrupted()) {
                throw new InterruptedException("The warm-up was interrupted");
            }
            plan.execute();
        } while (Duration.ofNanos(System.nanoTime() - start).toMillis() < milliseconds);
        return this;
    }

    /** Runs the tasks of the selected graphs on that device. Their data goes with them. */
    public TornadoExecutionPlan withDevice(TornadoDevice device) {
        plan.setDevice(device);
        return this;
    }

    /** Runs the task {@code "graph.task"} on that device. */
    public TornadoExecutionPlan withDevice(String taskName, TornadoDevice device) {
        plan.setDevice(taskName, device);
        return this;
    }

    /** {@return the device of the first task of a graph} */
    public TornadoDevice getDevice(int graphIndex) {
        return plan.deviceOf(graphIndex);
    }

    /** Sizes the launches of the tasks that the scheduler names. Its grids are read again at each execution. */
    public TornadoExecutionPlan withGridScheduler(GridScheduler gridScheduler) {
        plan.setScheduler(Objects.requireNonNull(gridScheduler, "gridScheduler"));
        return this;
    }

    /** Forgets all grids. */
    public TornadoExecutionPlan withDefaultScheduler() {
        plan.clearScheduler();
        return this;
    }

    /** Gives flags, separated by spaces, to the compiler of that backend: NVRTC, or for {@code JAVA} the C compiler. */
    public TornadoExecutionPlan withCompilerFlags(TornadoVMBackendType backend, String compilerFlags) {
        plan.setCompilerFlags(backend, compilerFlags);
        return this;
    }

    /** Prints the source of the kernels that are compiled from now on. */
    public TornadoExecutionPlan withPrintKernel() {
        plan.setPrintKernel(true);
        return this;
    }

    /** Stops printing kernels. */
    public TornadoExecutionPlan withoutPrintKernel() {
        plan.setPrintKernel(false);
        return this;
    }

    /** Prints the device and the sizes of each launch. */
    public TornadoExecutionPlan withThreadInfo() {
        plan.setThreadInfo(true);
        return this;
    }

    /** Stops printing launches. */
    public TornadoExecutionPlan withoutThreadInfo() {
        plan.setThreadInfo(false);
        return this;
    }

    /** Frees the plan's buffers. What only they held is lost, and the next execution copies its inputs again. */
    public TornadoExecutionPlan freeDeviceMemory() {
        plan.freeDeviceMemory();
        return this;
    }

    /** Does the same as {@link #freeDeviceMemory()}. Other plans on the device are not affected. */
    public TornadoExecutionPlan resetDevice() {
        return freeDeviceMemory();
    }

    /** {@return the bytes that the plan's buffers take up} */
    public long getCurrentDeviceMemoryUsage() {
        return plan.deviceBytes();
    }

    /** {@return the result of an earlier call of {@link #execute()}, counting from 0} */
    public TornadoExecutionResult getPlanResult(int index) {
        Objects.checkIndex(index, executions.get());
        return result;
    }

    /** {@return a number that no other plan has} */
    public long getId() {
        return id;
    }

    /** {@return the number of plans that this process has created} */
    public long getGlobalExecutionPlansCounter() {
        return PLANS.get();
    }

    /** Frees the plan's buffers and kernels. Executing it again starts afresh. */
    @Override
    public void close() throws TornadoExecutionPlanException {
        plan.close();
    }

    @Override
    public String toString() {
        return "TornadoExecutionPlan " + id + " " + plan;
    }
}
