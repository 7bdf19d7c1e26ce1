package tornado.benchmarks.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;

/**
 * A kernel as an ordinary programmer would write it. A subclass's constructor declares its sizes and arrays, in the
 * order in which the native twins take them, and then its tasks and its stream twin. The reference is the tasks' own
 * methods, run on the JVM.
 */
public abstract class Everyday extends Workload {
    private static final double FAST_MATH_TOLERANCE = 1e-4;

    /** The source of all the data, which is therefore the same in every run. */
    protected final SplittableRandom random = new SplittableRandom(1);

    private final List<Object> arguments = new ArrayList<>();
    private final List<Integer> sizes = new ArrayList<>();
    private final List<Launch> launches = new ArrayList<>();
    private GridScheduler grids;
    private Consumer<TaskGraph> tasks;
    private Runnable onJvm = () -> tasks.accept(new JvmGraph());
    private Runnable streams;
    private List<Expected> expected;
    private int timeSteps = 1;
    private double tolerance;
    private double outliers;

    /** Runs the body for each index below {@code count}, in a parallel stream. */
    protected static void parallel(int count, IntConsumer body) {
        parallel(0, count, body);
    }

    /** The same, from {@code from} up to, but not including, {@code to}. */
    protected static void parallel(int from, int to, IntConsumer body) {
        IntStream.range(from, to).parallel().forEach(body);
    }

    /** Declares an argument that the tables show as a part of the size. */
    protected final int size(int value) {
        sizes.add(value);
        return scalar(value);
    }

    /** Declares the number of steps of a time loop, each of which has to read and write the whole state. */
    protected final int timeSteps(int count) {
        timeSteps = count;
        return size(count);
    }

    /** How many times over a time loop has to move the {@link #bytes}. */
    public final int timeSteps() {
        return timeSteps;
    }

    /** Declares any other {@code int}, {@code long}, {@code float} or {@code double}. */
    protected final <T extends Number> T scalar(T value) {
        arguments.add(value);
        return value;
    }

    /** Declares an array that is only read. */
    protected final <T> T input(T array) {
        return declare(array, Data.Role.INPUT);
    }

    /** Declares an array whose every element is written before it is read. */
    protected final <T> T output(T array) {
        return declare(array, Data.Role.OUTPUT);
    }

    /** Declares an array that is changed in place. Every run starts from its present contents. */
    protected final <T> T updated(T array) {
        return declare(array, Data.Role.UPDATED);
    }

    /** Declares an array that only carries values from one loop to another, and is neither checked nor counted. */
    protected final <T> T scratch(T array) {
        return declare(array, Data.Role.SCRATCH);
    }

    /** Says that the kernels have to move only this share of a declared array, such as one triangle of a matrix. */
    protected final <T> T part(double share, T array) {
        data().stream().filter(data -> data.array() == array).findFirst().orElseThrow().useOnly(share);
        return array;
    }

    /** Declares the kernels. */
    protected final void tasks(Consumer<TaskGraph> adder) {
        tasks = adder;
    }

    /** Gives a task a grid. */
    protected final void grid(String task, WorkerGrid grid) {
        if (grids == null) {
            grids = new GridScheduler();
        }
        grids.addWorkerGrid(GRAPH + "." + task, grid);
    }

    /** Declares what stands for the tasks on the JVM, which cannot run one that takes a {@code KernelContext}. */
    protected final void reference(Runnable sequential) {
        onJvm = sequential;
    }

    /** Declares the stream twin. */
    protected final void streams(Runnable twin) {
        streams = twin;
    }

    /** Adds a launch to the CUDA twin. */
    protected final void launch(String kernel, Shape shape) {
        launch(kernel, shape, 0);
    }

    /** The same, for a kernel that takes a last {@code int}, such as the step of a time loop. */
    protected final void launch(String kernel, Shape shape, int step) {
        launches.add(new Launch(kernel, shape, step));
    }

    /** Lets floating-point results be off by this share of the largest: for reductions and inexact functions. */
    protected final void tolerance(double share) {
        tolerance = share;
    }

    /** Lets this share of the results be off by any amount: for a decision that rests on an inexact value. */
    protected final void outliers(double share) {
        outliers = share;
    }

    /** Uniformly random values. */
    protected final double[] doubles(int length, double low, double high) {
        return random.doubles(length, low, high).toArray();
    }

    /** Rows of uniformly random values. */
    protected final double[][] doubles(int rows, int columns, double low, double high) {
        return IntStream.range(0, rows).mapToObj(row -> doubles(columns, low, high)).toArray(double[][]::new);
    }

    /** Uniformly random values. */
    protected final float[] floats(int length, float low, float high) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = random.nextFloat(low, high);
        }
        return values;
    }

    /** Rows of uniformly random values. */
    protected final float[][] floats(int rows, int columns, float low, float high) {
        return IntStream.range(0, rows).mapToObj(row -> floats(columns, low, high)).toArray(float[][]::new);
    }

    /** Uniformly random values from {@code low} up to, but not including, {@code high}. */
    protected final int[] ints(int length, int low, int high) {
        return random.ints(length, low, high).toArray();
    }

    /** Random bytes. */
    protected final byte[] bytes(int length) {
        byte[] values = new byte[length];
        random.nextBytes(values);
        return values;
    }

    /** Whether there is a CUDA twin. */
    public final boolean hasCudaTwin() {
        return !launches.isEmpty();
    }

    /** Calls the tasks' methods directly, on this thread. */
    public final void runOnJvm() {
        onJvm.run();
    }

    @Override
    public final String size() {
        return sizes.stream().map(String::valueOf).collect(Collectors.joining("x"));
    }

    @Override
    public final void runInStreams() {
        if (streams == null) {
            throw new IllegalStateException("there is no stream twin");
        }
        streams.run();
    }

    @Override
    public final List<Object> arguments() {
        return arguments;
    }

    @Override
    public final List<Launch> twinLaunches(String id) {
        return launches;
    }

    /** The reference is computed in the same arrays, so it has to come before any other side's run. */
    @Override
    public final void prepareReference() {
        if (expected == null) {
            poison();
            runOnJvm();
            expected = data().stream().filter(Data::isResult).map(Expected::new).toList();
            poison();
        }
    }

    @Override
    public final void check(String side) {
        if (expected == null) {
            throw new IllegalStateException("the reference was not prepared before the run of " + side);
        }
        double allowed = Arithmetic.current() == Arithmetic.FAST ? Math.max(tolerance, FAST_MATH_TOLERANCE) : tolerance;
        expected.forEach(array -> array.check(side, allowed, outliers));
    }

    @Override
    protected final void addTasks(TaskGraph graph) {
        tasks.accept(graph);
    }

    @Override
    protected final void schedule(TornadoExecutionPlan plan) {
        if (grids != null) {
            plan.withGridScheduler(grids);
        }
    }

    private <T> T declare(T array, Data.Role role) {
        arguments.add(new Data(array, role));
        return array;
    }
}
