package tornado.fuzz;

import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Executes a scenario several times as a plan, and its twin as plain Java. */
final class ScenarioTrial {
    private final long seed;
    private final Scenario onJvm;
    private final Scenario onDevice;
    private final StringBuilder log = new StringBuilder();
    private TornadoExecutionResult result;

    ScenarioTrial(Class<?> forJvm, Class<?> forDevice, long seed) throws ReflectiveOperationException {
        this.seed = seed;
        onJvm = (Scenario) forJvm.getConstructor().newInstance();
        onDevice = (Scenario) forDevice.getConstructor().newInstance();
        onJvm.define();
        onDevice.define();
        fill(role -> true, seed);
    }

    Verdict run() throws TornadoExecutionPlanException {
        ImmutableTaskGraph[] graphs = IntStream.range(0, onDevice.graphs.size()).mapToObj(this::graph)
                .toArray(ImmutableTaskGraph[]::new);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graphs)) {
            chooseMode(plan);
            onDevice.enter(0);
            Throwable refusal = logged(plan::withPreCompilation);
            if (refusal != null) {
                return new Verdict(Verdict.Kind.NOT_COMPILED, refusal.toString()).withReportsIn(log.toString());
            }
            Verdict verdict = IntStream.range(0, Scenario.ROUNDS).mapToObj(round -> execute(plan, round))
                    .flatMap(Optional::stream).findFirst().or(() -> Verdict.ifSerialised(log.toString(), seed))
                    .orElse(new Verdict(Verdict.Kind.SAME_RESULT, ""));
            return verdict.withReportsIn(log.toString());
        }
    }

    /** These change how work reaches the device, and must change nothing else. */
    private void chooseMode(TornadoExecutionPlan plan) {
        switch (new Dice(~seed).below(10)) {
            case 0 -> plan.withCUDAGraph();
            case 1 -> plan.withIntraPlanConcurrency();
            case 2 -> plan.withConcurrentDevices();
            case 3 -> plan.withProfiler(ProfilerMode.SILENT);
            default -> { }
        }
    }

    private ImmutableTaskGraph graph(int index) {
        TaskGraph graph = new TaskGraph("g" + index);
        for (Scenario.Data data : onDevice.data) {
            if (data.role().isChangedByHost() || data.role() == Scenario.Role.RESIDENT) {
                graph.transferToDevice(data.role().isChangedByHost() ? EVERY_EXECUTION : FIRST_EXECUTION, data.array());
            }
            if (data.role().isDownloaded() || data.role() == Scenario.Role.ON_DEMAND) {
                graph.transferToHost(data.role().isDownloaded() ? EVERY_EXECUTION : UNDER_DEMAND, data.array());
            }
        }
        List<Task> tasks = onDevice.graphs.get(index);
        IntStream.range(0, tasks.size()).forEach(i -> graph.task("t" + i, tasks.get(i)));
        return graph.snapshot();
    }

    /** Gives a verdict if this round is to be the last: after a fault the arrays may hold anything. */
    private Optional<Verdict> execute(TornadoExecutionPlan plan, int round) {
        onJvm.enter(round);
        onDevice.enter(round);
        Throwable thrown = Outcome.of(() -> onJvm.graphs.forEach(tasks -> tasks.forEach(Task::apply))).thrown();
        String expected = Worker.describe(thrown);
        String actual = Worker.describe(logged(() -> result = plan.execute()));
        if (!actual.equals(expected)) {
            return Optional.of(new Verdict(Verdict.Kind.WRONG_FAULT,
                    "in round " + round + ", " + expected + " on the JVM, " + actual + " on the device"));
        }
        if (thrown != null) {
            return Optional.of(new Verdict(Verdict.Kind.SAME_FAULT, actual));
        }
        return compare(Scenario.Role::isDownloaded, round).or(() -> fetchTheRest(round));
    }

    /** The host first changes its inputs, which must not change what the device has computed from them. */
    private Optional<Verdict> fetchTheRest(int round) {
        fill(Scenario.Role::isChangedByHost, seed + round + 1);
        if (round < Scenario.ROUNDS - 1 && !new Dice(seed + round).percent(25)) {
            return Optional.empty();
        }
        Throwable failure = logged(() -> onDevice.data.stream().filter(data -> !data.role().isChangedByHost())
                .forEach(data -> result.transferToHost(data.array())));
        return failure == null ? compare(role -> true, round)
                : Optional.of(new Verdict(Verdict.Kind.WRONG_FAULT, "transferToHost threw " + failure));
    }

    private Optional<Verdict> compare(Predicate<Scenario.Role> which, int round) {
        for (int array = 0; array < onJvm.data.size(); array++) {
            Scenario.Data data = onJvm.data.get(array);
            if (!which.test(data.role())) {
                continue;
            }
            List<Object> expected = data.contents();
            List<Object> actual = onDevice.data.get(array).contents();
            for (int i = 0; i < expected.size(); i++) {
                if (!expected.get(i).equals(actual.get(i))) {
                    return Optional.of(new Verdict(Verdict.Kind.WRONG_RESULT,
                            "in round %d, %s[%d] is %s on the JVM, %s on the device".formatted(round, data.name(), i,
                                    expected.get(i), actual.get(i))));
                }
            }
        }
        return Optional.empty();
    }

    private void fill(Predicate<Scenario.Role> which, long values) {
        for (Scenario scenario : List.of(onJvm, onDevice)) {
            scenario.data.stream().filter(data -> which.test(data.role())).forEach(data -> data.fill(values));
        }
    }

    /** Returns what the action threw, or null. */
    private Throwable logged(Runnable action) {
        Outcome outcome = Outcome.of(action);
        log.append(outcome.err());
        return outcome.thrown();
    }
}
