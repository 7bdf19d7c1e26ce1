package tornado.fuzz.plans;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

import tornado.fuzz.plans.Graph.Mode;
import tornado.fuzz.plans.Task.Kind;
import tornado.fuzz.plans.Task.Way;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** One seed: a random plan, and random calls on it and on the model. After each, the host's arrays must agree. */
final class Trial {
    private static final int CALLS = 30;

    private final Random random;
    private final List<TornadoDevice> devices;
    private final boolean fuses;
    private final boolean onHeap;
    private final List<Data> arrays = new ArrayList<>();
    /** The inputs of the tasks that can fail. */
    private final List<Data> divisors = new ArrayList<>();
    private final List<Graph> graphs = new ArrayList<>();
    private final Model model = new Model(graphs, arrays);
    private final StringBuilder log = new StringBuilder();
    private TornadoExecutionPlan plan;
    private TornadoExecutionResult result;
    private boolean hasFailed;
    private boolean isOver;

    Trial(long seed, List<TornadoDevice> devices, boolean fuses) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        this.devices = devices;
        this.fuses = fuses;
        onHeap = random.nextInt(3) == 0;
        List<Data> shared = IntStream.range(0, 2 + random.nextInt(3)).mapToObj(i -> newArray(onHeap)).toList();
        for (int count = 1 + random.nextInt(3); graphs.size() < count;) {
            graphs.add(newGraph(shared));
        }
        for (Graph graph : graphs) {
            nameArraysOfJvmTasks(graph);
            log.append(graph).append('\n');
        }
    }

    /** Returns the plan and the calls so far. */
    String log() {
        return log.toString();
    }

    void run() throws TornadoExecutionPlanException {
        try (TornadoExecutionPlan made = new TornadoExecutionPlan(
                graphs.stream().map(Graph::build).toArray(ImmutableTaskGraph[]::new))) {
            plan = made;
            precompileIfNeeded();
            for (int call = 0; call < CALLS && !isOver; call++) {
                callSomething();
            }
            for (int i = 0; i < arrays.size() && !isOver; i++) {
                fetch(arrays.get(i), false);
            }
        }
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private Data newArray(boolean heap) {
        Data array = new Data("a" + arrays.size(), heap);
        IntStream.range(0, Data.LENGTH).forEach(i -> array.edit(i, 1 + random.nextInt(999)));
        arrays.add(array);
        return array;
    }

    private Graph newGraph(List<Data> shared) {
        Graph graph = new Graph("g" + graphs.size());
        for (int count = random.nextInt(8) == 0 ? 0 : 1 + random.nextInt(4); graph.tasks().size() < count;) {
            graph.tasks().add(newTask(graph, shared));
        }
        shared.forEach(array -> declare(graph, array, null));
        return graph;
    }

    private Task newTask(Graph graph, List<Data> shared) {
        String name = "t" + graph.tasks().size();
        Kind kind = any(List.of(Kind.ADD, Kind.ADD, Kind.COPY, Kind.COPY, Kind.INNER, Kind.INNER, Kind.SUM, Kind.SUM,
                Kind.DIVIDE, Kind.DIVIDE, Kind.QUOTIENT, Kind.FIELD, Kind.ROWS));
        if (kind.onHeap == null) {
            Data[] targets = IntStream.range(0, kind == Kind.ROWS ? 2 : 1).mapToObj(i -> newArray(true))
                    .toArray(Data[]::new);
            Task task = new Task(name, kind, Way.ARGUMENTS, null, targets);
            task.spare = newArray(true);
            if (random.nextBoolean()) {
                declare(graph, null, task);
            } else {
                List.of(targets).forEach(row -> declare(graph, row, null));
            }
            return task;
        }
        Data to = any(shared);
        Data from = kind.canFail() ? newArray(onHeap) : any(shared.stream().filter(other -> other != to).toList());
        if (kind.canFail()) {
            divisors.add(from);
            graph.transfers().add(new Graph.Transfer(Mode.IN_EVERY, from, null));
        }
        int way = random.nextInt(8);
        return new Task(name, kind, way == 0 ? Way.CAPTURES : way == 1 ? Way.JVM : Way.ARGUMENTS, from, to);
    }

    private void declare(Graph graph, Data array, Task owned) {
        if (random.nextInt(5) < 2) {
            Mode mode = any(List.of(Mode.IN_FIRST, Mode.IN_FIRST, Mode.IN_EVERY, Mode.IN_EVERY, Mode.IN_EVERY,
                    Mode.IN_ON_DEMAND, Mode.CONSUME));
            graph.transfers().add(new Graph.Transfer(mode, array, owned));
        }
        if (random.nextInt(5) < 2) {
            Mode mode = random.nextInt(4) == 0 ? Mode.OUT_ON_DEMAND : Mode.OUT_EVERY;
            graph.transfers().add(new Graph.Transfer(mode, array, owned));
        }
    }

    /** The plan leaves alone an array that only such a task knows. */
    private void nameArraysOfJvmTasks(Graph graph) {
        for (Task task : graph.tasks()) {
            for (Data array : task.arrays()) {
                if (task.way == Way.JVM && graphs.stream().noneMatch(each -> each.declares(array, Mode.values()))) {
                    graph.transfers().add(new Graph.Transfer(Mode.IN_FIRST, array, null));
                }
            }
        }
    }

    /** A plan learns what a lambda captures only when it compiles it. */
    private void precompileIfNeeded() {
        if (graphs.stream().flatMap(graph -> graph.tasks().stream()).anyMatch(task -> task.way == Way.CAPTURES)) {
            call("precompile", () -> graphs.forEach(model::prepare), () -> plan.withAllGraphs().withPreCompilation());
        }
    }

    private void callSomething() {
        int roll = random.nextInt(100);
        if (roll < 42) {
            execute();
        } else if (roll < 66) {
            edit(any(arrays));
        } else if (roll < 72 && !divisors.isEmpty()) {
            edit(any(divisors));
        } else if (roll < 84) {
            fetch(any(arrays), random.nextInt(3) == 0);
        } else if (roll < 96) {
            reconfigure(any(graphs));
        } else if (roll < 99) {
            call("free", model::free, plan::freeDeviceMemory);
        } else {
            call("close", model::close, this::close);
            result = null;
            precompileIfNeeded();
        }
    }

    private void close() {
        try {
            plan.close();
        } catch (TornadoExecutionPlanException e) {
            throw new IllegalStateException(e);
        }
    }

    private void execute() {
        int index = random.nextInt(graphs.size() + 1);
        List<Graph> chosen = index == graphs.size() ? graphs : List.of(graphs.get(index));
        call("execute " + chosen.stream().map(Graph::name).toList(), () -> {
            chosen.forEach(model::prepare);
            chosen.forEach(model::execute);
        }, () -> result = (index == graphs.size() ? plan.withAllGraphs() : plan.withGraph(index)).execute());
    }

    private void edit(Data array) {
        if (divisors.contains(array)) {
            int value = array.host[0] == 0 ? 1 + random.nextInt(9) : 0;
            IntStream.range(0, Data.LENGTH).forEach(i -> array.edit(i, value));
        } else {
            array.edit(random.nextInt(Data.LENGTH), random.nextInt(1 << 20));
        }
        log.append("edit ").append(array).append(" to ").append(Arrays.toString(array.host)).append('\n');
    }

    private void fetch(Data array, boolean inPart) {
        if (result == null) {
            return;
        }
        if (inPart && array.real instanceof IntArray real) {
            int first = random.nextInt(Data.LENGTH - 1);
            call("fetch two of " + array + " from " + first, () -> array.fetch(first, 2),
                    () -> result.transferToHost(new DataRange(real).withOffset(first).withSize(2)));
        } else {
            call("fetch " + array, () -> array.fetch(0, Data.LENGTH), () -> result.transferToHost(array.real));
        }
    }

    /** Only giving a field or a row another array means anything to the model. */
    private void reconfigure(Graph graph) {
        Task task = graph.tasks().isEmpty() ? null : any(graph.tasks());
        TornadoDevice device = any(devices);
        int roll = random.nextInt(10);
        if (task != null && task.spare != null) {
            task.swapIn(random.nextInt(task.targets.length));
            log.append("now ").append(graph.name()).append('.').append(task).append('\n');
        } else if (task != null && roll < 5) {
            change("move " + graph.name() + "." + task.name + " to " + device,
                    () -> plan.withDevice(graph.name() + "." + task.name, device));
        } else if (roll == 5) {
            change("compile again", () -> plan.withCompilerFlags(device.getTornadoVMBackend(), Needs.idleFlags(device))
                    .withCompilerFlags(device.getTornadoVMBackend(), ""));
        } else if (roll == 6) {
            change("concurrent devices", plan::withConcurrentDevices);
        } else if (roll == 7) {
            change("concurrent tasks", plan::withIntraPlanConcurrency);
        } else {
            change("CUDA graphs", plan::withCUDAGraph);
        }
    }

    private void change(String what, Runnable onPlan) {
        call(what, () -> { }, onPlan);
    }

    private void call(String what, Runnable onModel, Runnable onPlan) {
        log.append(what).append('\n');
        RuntimeException expected = thrownBy(onModel);
        RuntimeException thrown = thrownBy(onPlan);
        boolean refuses = thrown instanceof TornadoRuntimeException && thrown.getMessage().contains("were discarded");
        // The model does not know which arrays a fused kernel has left unstored.
        boolean losesUnstored = fuses && hasFailed && refuses && thrown.getMessage().contains("execution failed");
        if (refuses && expected instanceof Model.Discarded || losesUnstored) {
            isOver = !what.startsWith("fetch") || losesUnstored;
            return;
        }
        if (expected == null ? thrown != null : !expected.getClass().isInstance(thrown)) {
            throw new AssertionError("It threw " + thrown + ", and the model " + expected, thrown);
        }
        hasFailed |= thrown != null;
        isOver = model.isUnspecified();
        for (Data array : arrays) {
            int[] actual = array.actual();
            boolean isOld = isOver && array.device != null && Arrays.equals(actual, array.device);
            if (!Arrays.equals(actual, array.host) && !isOld) {
                throw new AssertionError(array.describe());
            }
        }
    }

    private static RuntimeException thrownBy(Runnable action) {
        try {
            action.run();
            return null;
        } catch (RuntimeException e) {
            return e;
        }
    }
}
