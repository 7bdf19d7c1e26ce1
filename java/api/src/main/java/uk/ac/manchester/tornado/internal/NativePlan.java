package uk.ac.manchester.tornado.internal;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TornadoDeviceContext;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Owns a plan of the native library, and lets one thread at a time use it. */
public final class NativePlan {
    private static final Cleaner CLEANER = Cleaner.create();

    private final JavaGraph[] graphs;
    private final GraphGrids[] grids;
    private final byte[][] settings = Platform.configure();
    /** What the native plan has been told, by subject, to tell it again if the plan is used after it was closed. */
    private final Map<Object, LongConsumer> choices = new HashMap<>();
    private long handle;
    private Cleaner.Cleanable cleanable;
    private int firstSelected;
    private int endSelected;
    private boolean inUse;

    public NativePlan(List<JavaGraph> graphs) {
        this.graphs = graphs.toArray(JavaGraph[]::new);
        grids = graphs.stream().map(GraphGrids::new).toArray(GraphGrids[]::new);
        endSelected = graphs.size();
        open();
    }

    public synchronized void select(int graph) {
        firstSelected = checkGraph(graph);
        endSelected = graph + 1;
    }

    public synchronized void selectAll() {
        firstSelected = 0;
        endSelected = graphs.length;
    }

    public synchronized void execute() {
        enter();
        try {
            for (int graph = firstSelected; graph < endSelected; graph++) {
                grids[graph].send(handle, graph);
                Natives.execute(handle, graph);
            }
        } finally {
            leave();
        }
    }

    public void prepare() {
        run(plan -> {
            for (int graph = firstSelected; graph < endSelected; graph++) {
                grids[graph].send(plan, graph);
                Natives.prepare(plan, graph);
            }
        });
    }

    public synchronized void setScheduler(GridScheduler scheduler) {
        boolean namesATask = scheduler.keySet().isEmpty();
        // Those that are selected are the likeliest to be named.
        for (int i = 0; i < grids.length && !namesATask; i++) {
            namesATask = grids[(firstSelected + i) % grids.length].isNamedIn(scheduler);
        }
        if (!namesATask) {
            throw new TornadoRuntimeException("The grids are for " + new TreeSet<>(scheduler.keySet())
                    + ", but the plan's tasks are " + taskNames());
        }
        for (GraphGrids graph : grids) {
            graph.offer(scheduler);
        }
    }

    public synchronized void clearScheduler() {
        for (GraphGrids graph : grids) {
            graph.clear();
        }
    }

    public synchronized void setDevice(TornadoDevice device) {
        setDevice(firstSelected, endSelected, name -> true, device);
    }

    public void setDevice(String taskName, TornadoDevice device) {
        if (!taskNames().contains(taskName)) {
            throw new TornadoRuntimeException("There is no task " + taskName + ": the plan's tasks are " + taskNames());
        }
        setDevice(0, graphs.length, taskName::equals, device);
    }

    public TornadoDevice deviceOf(int graph) {
        return NativeDevice.of(DeviceFacts.of(ask(plan -> Natives.deviceOf(plan, checkGraph(graph)))));
    }

    public void setPrintKernel(boolean on) {
        choose("printKernel", plan -> Natives.setPrintKernel(plan, on));
    }

    public void setThreadInfo(boolean on) {
        choose("threadInfo", plan -> Natives.setThreadInfo(plan, on));
    }

    public void setCompilerFlags(TornadoVMBackendType backend, String flags) {
        byte[] name = Platform.utf8(NativeBackend.nameOf(backend));
        choose(backend, plan -> Natives.setCompilerFlags(plan, name, Platform.utf8(flags)));
    }

    public void fetch(Object[] objects) {
        for (Object object : GraphBuilder.spread(objects)) {
            if (object == null) {
                throw new TornadoRuntimeException("An object given to transferToHost is null");
            }
            fetch(plan -> Natives.fetch(plan, object));
        }
    }

    public void fetch(TornadoNativeArray array, long offset, long count) {
        fetch(plan -> Natives.fetchRange(plan, array, offset * array.getElementSize(), count * array.getElementSize()));
    }

    public synchronized long deviceBytes() {
        return isOpen() ? ask(Natives::deviceBytes) : 0;
    }

    public synchronized void freeDeviceMemory() {
        if (isOpen()) {
            run(Natives::freeDeviceMemory);
        }
    }

    public synchronized void close() {
        if (isOpen()) {
            run(plan -> cleanable.clean());
            handle = 0;
        }
    }

    @Override
    public String toString() {
        return taskNames().toString();
    }

    private void setDevice(int firstGraph, int endGraph, Predicate<String> isChosen, TornadoDevice device) {
        TornadoDeviceContext place = Objects.requireNonNull(device, "device").getDeviceContext();
        for (int graph = firstGraph; graph < endGraph; graph++) {
            String[] names = graphs[graph].taskNames();
            for (int task = 0; task < names.length; task++) {
                if (isChosen.test(names[task])) {
                    setDevice(graph, task, place);
                }
            }
        }
    }

    private void setDevice(int graph, int task, TornadoDeviceContext place) {
        choose(List.of(graph, task),
                plan -> Natives.setDevice(plan, graph, task, place.getDriverIndex(), place.getDeviceIndex()));
    }

    private synchronized void choose(Object subject, LongConsumer choice) {
        run(choice);
        choices.put(subject, choice);
    }

    private synchronized void fetch(LongConsumer call) {
        if (!isOpen()) {
            throw new TornadoRuntimeException("The plan is closed, so its results are no longer on the device");
        }
        run(call);
    }

    private boolean isOpen() {
        return handle != 0;
    }

    private void open() {
        long plan = Natives.createPlan(settings, graphs);
        cleanable = CLEANER.register(this, () -> Natives.destroyPlan(plan));
        choices.values().forEach(choice -> choice.accept(plan));
        for (GraphGrids graph : grids) {
            graph.forgetSent();
        }
        handle = plan;
    }

    private List<String> taskNames() {
        return Arrays.stream(graphs).flatMap(graph -> Arrays.stream(graph.taskNames())).toList();
    }

    private int checkGraph(int graph) {
        if (graph < 0 || graph >= graphs.length) {
            throw new TornadoRuntimeException("There is no graph " + graph + ": the plan has " + graphs.length);
        }
        return graph;
    }

    private void run(LongConsumer call) {
        ask(plan -> {
            call.accept(plan);
            return null;
        });
    }

    private synchronized <T> T ask(LongFunction<T> call) {
        enter();
        try {
            return call.apply(handle);
        } finally {
            leave();
        }
    }

    /** The lock does not keep out the user's code that native code calls, such as a task that runs on the JVM. */
    private void enter() {
        if (inUse) {
            throw new TornadoRuntimeException("A task cannot use its own plan");
        }
        if (!isOpen()) {
            open();
        }
        inUse = true;
    }

    private void leave() {
        inUse = false;
        Reference.reachabilityFence(this);
    }
}
