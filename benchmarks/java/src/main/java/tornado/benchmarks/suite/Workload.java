package tornado.benchmarks.suite;

import java.util.List;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** One benchmark at one size: its data, its tasks, its stream twin, and how to call its native twins. */
public abstract class Workload {
    /** The name of every workload's task graph. */
    static final String GRAPH = "bench";

    /** The size, in words. */
    public abstract String size();

    /** Runs the stream twin. */
    public abstract void runInStreams();

    /** What the native twins take, in order: each is a {@link Data} or a {@link Number}. */
    public abstract List<Object> arguments();

    /** The launches that make one run of the CUDA twin, whose first kernel is usually named {@code id}. */
    public abstract List<Launch> twinLaunches(String id);

    /** Computes the reference, unless that has been done. */
    public abstract void prepareReference();

    /** Throws unless the arrays hold the right results. {@code side} says what wrote them. */
    public abstract void check(String side);

    /** Adds the kernels to the graph. */
    protected abstract void addTasks(TaskGraph graph);

    /** Gives the plan whatever grids its tasks need. */
    protected void schedule(TornadoExecutionPlan plan) {
    }

    /**
     * A plan whose inputs stay on the device, and whose results come back as {@code download} says. An array that is
     * updated in place is sent again for each execution.
     */
    public final TornadoExecutionPlan plan(int download) {
        TaskGraph graph = new TaskGraph(GRAPH);
        send(graph, DataTransferMode.FIRST_EXECUTION, Data.Role.INPUT);
        send(graph, DataTransferMode.EVERY_EXECUTION, Data.Role.UPDATED);
        addTasks(graph);
        graph.transferToHost(download, results());
        TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot());
        schedule(plan);
        return plan;
    }

    /** The arrays among the arguments. */
    public final List<Data> data() {
        return arguments().stream().filter(Data.class::isInstance).map(Data.class::cast).toList();
    }

    /** The arrays that hold the results. */
    public final Object[] results() {
        return data().stream().filter(Data::isResult).map(Data::array).toArray();
    }

    /** The least traffic to memory: each input read once, and each output written once. */
    public final long bytes() {
        return data().stream().mapToLong(Data::compulsoryBytes).sum();
    }

    /** Gives the arrays that are updated in place their first contents, so that the next run is like the first. */
    public final void restore() {
        data().forEach(Data::restore);
    }

    /** Also overwrites the outputs with NaNs, so that no side can pass on the results of the one before. */
    public void poison() {
        data().forEach(Data::poison);
    }

    private void send(TaskGraph graph, int mode, Data.Role role) {
        Object[] arrays = data().stream().filter(data -> data.role() == role).map(Data::array).toArray();
        if (arrays.length > 0) {
            graph.transferToDevice(mode, arrays);
        }
    }
}
