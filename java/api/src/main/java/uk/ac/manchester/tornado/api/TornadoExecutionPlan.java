package uk.ac.manchester.tornado.api;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.internal.JavaGraph;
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

    /** Creates a plan that runs the graphs in order. Its options are the system properties as they are now. */
    public TornadoExecutionPlan(ImmutableTaskGraph... graphs) {
        JavaGraph[] contents = new JavaGraph[Objects.requireNonNull(graphs, "A plan's graphs are null").length];
        for (int i = 0; i < graphs.length; i++) {
            if (graphs[i] == null) {
                throw new TornadoRuntimeException("Graph " + i + " of a new plan is null");
            }
            contents[i] = graphs[i].graph();
        }
        plan = new NativePlan(contents);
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
        return traced("compilation", "withPreCompilation()");
    }

    /** Executes the selected graphs that many times. */
    public TornadoExecutionPlan withWarmUpIterations(int iterations) {
        if (iterations < 0) {
            throw new IllegalArgumentException("Cannot warm up for " + iterations + " iterations");
        }
        for (int i = 0; i < iterations; i++) {
            plan.warmUp();
        }
        return traced("warm-up", "withWarmUpIterations(" + iterations + ")");
    }

    /** Executes the selected graphs again and again, at least once, until more than that time has passed. */
    public TornadoExecutionPlan withWarmUpTime(long milliseconds) throws InterruptedException {
        if (milliseconds < 0) {
            throw new IllegalArgumentException("Cannot warm up for " + milliseconds + " ms");
        }
        long start = System.nanoTime();
        do {
            if (Thread.interrupted()) {
                throw new InterruptedException("The warm-up was interrupted");
            }
            plan.warmUp();
        } while (milliseconds > 0 && Duration.ofNanos(System.nanoTime() - start).toMillis() <= milliseconds);
        return traced("warm-up", "withWarmUpTime(" + milliseconds + ")");
    }

    /** Runs the tasks of the selected graphs on that device. Their data goes with them. */
    public TornadoExecutionPlan withDevice(TornadoDevice device) {
        plan.setDevice(device);
        return traced("device", "withDevice(" + device + ")");
    }

    /** Runs the task {@code "graph.task"} on that device. */
    public TornadoExecutionPlan withDevice(String taskName, TornadoDevice device) {
        plan.setDevice(taskName, device);
        return traced(taskName, "withDevice(" + taskName + ", " + device + ")");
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

    /** Gives flags, separated by spaces, to the compiler of that backend. The CPU device takes none. */
    public TornadoExecutionPlan withCompilerFlags(TornadoVMBackendType backend, String compilerFlags) {
        plan.setCompilerFlags(backend, compilerFlags);
        return traced(backend, "withCompilerFlags(" + backend + ", " + compilerFlags + ")");
    }

    /** Treats every task as if it were annotated {@link tornado.cuda.FastMath}. Not part of TornadoVM. */
    public TornadoExecutionPlan withFastMath() {
        return option("tornado.fast.math", true, "withFastMath()");
    }

    /** Prints the source of the kernels that are compiled from now on. */
    public TornadoExecutionPlan withPrintKernel() {
        return option("tornado.printKernel", true, "withPrintKernel()");
    }

    /** Stops printing kernels. */
    public TornadoExecutionPlan withoutPrintKernel() {
        return option("tornado.printKernel", false, "withoutPrintKernel()");
    }

    /** Prints the device and the sizes of each launch. */
    public TornadoExecutionPlan withThreadInfo() {
        return option("tornado.threadInfo", true, "withThreadInfo()");
    }

    /** Stops printing launches. */
    public TornadoExecutionPlan withoutThreadInfo() {
        return option("tornado.threadInfo", false, "withoutThreadInfo()");
    }

    /**
     * Runs the selected graphs a part of their arrays at a time, so that the arrays need not fit on the device. Indices
     * and lengths stay those of the whole arrays. If a graph cannot be split, {@link #execute()} throws
     * {@code TornadoBailoutRuntimeException} with the reason.
     *
     * @param batchSize the most of each array that one batch takes, such as {@code "512MB"}; the units are decimal
     */
    public TornadoExecutionPlan withBatch(String batchSize) {
        plan.setBatch(batchSize);
        return traced("batch", "withBatch(" + batchSize + ")");
    }

    /**
     * Makes {@link #execute()} throw {@code TornadoMemoryException} rather than let the plan's buffers exceed a size.
     *
     * @param memoryLimit such as {@code "1GB"}; the units are decimal
     */
    public TornadoExecutionPlan withMemoryLimit(String memoryLimit) {
        plan.setMemoryLimit(memoryLimit);
        return traced("limit", "withMemoryLimit(" + memoryLimit + ")");
    }

    /** Lets the plan use all of a device's memory, as at first. */
    public TornadoExecutionPlan withoutMemoryLimit() {
        plan.clearMemoryLimit();
        return traced("limit", "withoutMemoryLimit()");
    }

    /** Lets tasks on different devices run at the same time, unless one needs what the other writes. */
    public TornadoExecutionPlan withConcurrentDevices() {
        return option("tornado.concurrent.devices", true, "withConcurrentDevices()");
    }

    /** Makes each device wait for the one before it, as at first. */
    public TornadoExecutionPlan withoutConcurrentDevices() {
        return option("tornado.concurrent.devices", false, "withoutConcurrentDevices()");
    }

    /** Lets a GPU overlap the copies and tasks that do not depend on each other, on several streams. */
    public TornadoExecutionPlan withIntraPlanConcurrency() {
        return option("tornado.concurrent.tasks", true, "withIntraPlanConcurrency()");
    }

    /** Keeps to one stream, as at first. */
    public TornadoExecutionPlan withoutIntraPlanConcurrency() {
        return option("tornado.concurrent.tasks", false, "withoutIntraPlanConcurrency()");
    }

    /** Records each graph's copies and launches as a CUDA graph, which later executions replay with one launch. */
    public TornadoExecutionPlan withCUDAGraph() {
        return option("tornado.cuda.graph", true, "withCUDAGraph()");
    }

    /**
     * Times other schedules for each task's loops on its device, just before the task first runs, and uses the fastest
     * from the next execution on. The kernel cache keeps it, where later runs find it without this call. Each task may
     * take {@code tornado.autotune.seconds}. The trials work on copies, and no schedule changes a result.
     */
    public TornadoExecutionPlan withAutoTune() {
        return option("tornado.autotune", true, "withAutoTune()");
    }

    /** Tunes no more tasks, as at first. What has been tuned stays so. */
    public TornadoExecutionPlan withoutAutoTune() {
        return option("tornado.autotune", false, "withoutAutoTune()");
    }

    /** Sends large uploads through a ring of pinned buffers, and so spares their arrays being pinned. */
    public TornadoExecutionPlan withStagedTransfers() {
        return option("tornado.staged.transfers", true, "withStagedTransfers()");
    }

    /** Copies off-heap arrays directly, as at first. */
    public TornadoExecutionPlan withoutStagedTransfers() {
        return option("tornado.staged.transfers", false, "withoutStagedTransfers()");
    }

    /** Times the executions that follow; {@link ProfilerMode#CONSOLE} also prints each one's profile. */
    public TornadoExecutionPlan withProfiler(ProfilerMode profilerMode) {
        boolean isSilent = Objects.requireNonNull(profilerMode, "profilerMode") == ProfilerMode.SILENT;
        plan.setOption("tornado.log.profiler", isSilent);
        return option("tornado.profiler", true, isSilent ? "withProfiler(SILENT)" : "withProfiler(CONSOLE)");
    }

    /** Stops timing executions. */
    public TornadoExecutionPlan withoutProfiler() {
        return option("tornado.profiler", false, "withoutProfiler()");
    }

    /** Forgets the profiles that have been collected. */
    public TornadoExecutionPlan clearProfiles() {
        plan.clearProfiles();
        return traced("profiles", "clearProfiles()");
    }

    /**
     * Gives an array the device's contents of another, without the host in between. At offset 0 the two share one
     * buffer from then on, until the destination is next uploaded; at any other offset the elements are copied once.
     *
     * @param offset the element of the source that becomes the destination's first
     * @param fromGraphIndex a graph that uses the source
     * @param toGraphIndex a graph that uses the destination
     */
    public void mapOnDeviceMemoryRegion(Object destTornadoArray, Object srcTornadoArray, long offset,
            int fromGraphIndex, int toGraphIndex) {
        plan.mapRegion(destTornadoArray, srcTornadoArray, offset, fromGraphIndex, toGraphIndex);
    }

    /** {@return the calls that made the plan what it is now, one to a line} */
    public String getTraceExecutionPlan() {
        return plan.trace();
    }

    /** Prints {@link #getTraceExecutionPlan()}. */
    public void printTraceExecutionPlan() {
        System.out.println(getTraceExecutionPlan());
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

    /** {@return the bytes that the plan's buffers take up, counting the header of each native array} */
    public long getCurrentDeviceMemoryUsage() {
        return plan.deviceBytes();
    }

    /** {@return the result of an earlier call of {@link #execute()}, counting from 0} */
    public TornadoExecutionResult getPlanResult(int index) {
        Objects.checkIndex(index, plan.executions());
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

    private TornadoExecutionPlan option(String name, boolean on, String call) {
        plan.setOption(name, on);
        return traced(name, call);
    }

    private TornadoExecutionPlan traced(Object subject, String call) {
        plan.noteCall(subject, call);
        return this;
    }
}
