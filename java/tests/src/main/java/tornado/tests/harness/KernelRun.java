package tornado.tests.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/**
 * One task, to be run on the JVM and on the process's default device with bail-out off. Unless a test says otherwise,
 * the two must leave the same bits and print the same text, and no loop may have been serialised.
 */
public final class KernelRun {
    private static final String SERIALISED = "runs in order";

    private final Heap heap = new Heap();
    private final List<Object> transfers = new ArrayList<>();
    private final BiConsumer<TaskGraph, String> addTask;
    private final Map<String, String> properties = new HashMap<>(
            Map.of("tornado.recover.bailout", "false", "tornado.verify.ir", "true"));
    private Runnable reference;
    private String graphName = "graph";
    private String taskName = "task";
    private WorkerGrid grid;
    private int ulps;
    private List<String> warning;
    private final Map<String, Boolean> optimizations = new HashMap<>();

    KernelRun(Object code, Runnable reference, BiConsumer<TaskGraph, String> addTask, Object... arguments) {
        this.reference = reference;
        this.addTask = addTask;
        for (int i = 0; i < arguments.length; i++) {
            watch("argument " + i, arguments[i]);
        }
        Heap.fieldsOf(code).forEach(field -> watch("captured " + field.getName(), Heap.read(field, code)));
    }

    /** Runs the task, and returns the IR of its last kernel, which is the likely version, before it is legalised. */
    public String loweredKernel() {
        StringBuilder text = new StringBuilder();
        with("tornado.print.ir", "true").withPlan(plan -> text.append(plan.runCleanly().out()));
        int start = text.lastIndexOf("\nkernel ", text.indexOf(" after legalising: "));
        return text.substring(start, text.indexOf("\n}", start));
    }

    /** Takes the expected result from {@code plainJava}, for a kernel that means nothing on one JVM thread. */
    public KernelRun expecting(Runnable plainJava) {
        reference = plainJava;
        return this;
    }

    public KernelRun on(WorkerGrid workers) {
        grid = workers;
        return this;
    }

    public KernelRun named(String graph, String task) {
        graphName = graph;
        taskName = task;
        return this;
    }

    public KernelRun with(String property, String value) {
        properties.put(property, value);
        return this;
    }

    /** Lets floating-point results differ by this many units in the last place. */
    public KernelRun within(int tolerance) {
        ulps = tolerance;
        return this;
    }

    /** Expects a warning that a loop runs in order, holding each of {@code words}. */
    public KernelRun inOrder(String... words) {
        warning = List.of(words);
        return this;
    }

    /** Expects this optimisation to apply, or not to, and the JVM's bits all the same. */
    public KernelRun optimized(String name, boolean applies) {
        optimizations.put(name, applies);
        return with("tornado.print.optimizations", "true");
    }

    /** Expects an optimisation that only a GPU gets. */
    public KernelRun optimizedOnGpu(String name) {
        TornadoDevice device = TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice();
        return device.getDeviceType() == TornadoDeviceType.GPU ? optimized(name, true) : this;
    }

    /** Expects that an optimisation which only the CPU device gets applies there, or does not. */
    public KernelRun optimizedOnCpu(String name, boolean applies) {
        TornadoDevice device = TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice();
        return device.getTornadoVMBackend() == TornadoVMBackendType.JAVA ? optimized(name, applies) : this;
    }

    /** Checks one execution. */
    public void check() {
        withPlan(Execution::check);
    }

    /** Checks that the device throws what the JVM throws, from the same line. */
    public void checkFault() {
        withPlan(Execution::checkFault);
    }

    /** Checks that the kernel is refused with a diagnostic that holds each of {@code words}, in that order. */
    public void checkRefused(String... words) {
        Throwable thrown = Outcome.of(() -> usePlan(TornadoExecutionPlan::execute)).thrown();
        String message = assertInstanceOf(TornadoBailoutRuntimeException.class, thrown).getMessage();
        int from = 0;
        for (String word : words) {
            from = message.indexOf(word, from);
            assertTrue(from >= 0, () -> "expected \"" + word + "\" in: " + message);
        }
    }

    /** Gives {@code test} one plan to execute as often as it likes. */
    public void withPlan(Consumer<Execution> test) {
        StringBuilder warnings = new StringBuilder();
        usePlan(plan -> test.accept(new Execution(plan, warnings)));
        String text = warnings.toString();
        optimizations.forEach((name, applies) -> assertEquals(applies, text.contains(name), name + " in: " + text));
        if (warning == null) {
            assertFalse(text.contains(SERIALISED), text);
        } else {
            assertTrue(text.contains(SERIALISED) && warning.stream().allMatch(text::contains),
                    () -> "expected a warning with " + warning + ", but got: " + text);
        }
    }

    private void watch(String name, Object root) {
        if (heap.add(name, root)) {
            transfers.add(root);
        }
    }

    private void usePlan(Consumer<TornadoExecutionPlan> use) {
        Map<String, String> previous = new HashMap<>();
        properties.forEach((key, value) -> previous.put(key, System.setProperty(key, value)));
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph().snapshot())) {
            if (grid != null) {
                plan.withGridScheduler(new GridScheduler(graphName + "." + taskName, grid));
            }
            use.accept(plan);
        } catch (TornadoExecutionPlanException e) {
            fail(e);
        } finally {
            previous.forEach((key, value) -> System.getProperties().compute(key, (k, v) -> value));
        }
    }

    private TaskGraph graph() {
        TaskGraph graph = new TaskGraph(graphName);
        graph.transferToDevice(DataTransferMode.EVERY_EXECUTION, transfers.toArray());
        addTask.accept(graph, taskName);
        return graph.transferToHost(DataTransferMode.EVERY_EXECUTION, transfers.toArray());
    }

    /** The executions of one plan. Each starts from the arguments' contents at that time. */
    public final class Execution {
        private final TornadoExecutionPlan plan;
        private final StringBuilder warnings;

        private Execution(TornadoExecutionPlan plan, StringBuilder warnings) {
            this.plan = plan;
            this.warnings = warnings;
        }

        /** Executes on the device alone. */
        public Outcome run() {
            Outcome outcome = Outcome.of(plan::execute);
            warnings.append(outcome.err());
            System.err.print(outcome.err());
            return outcome;
        }

        /** Executes on the device alone, which must not throw. */
        public Outcome runCleanly() {
            Outcome outcome = run();
            return outcome.thrown() == null ? outcome : fail(outcome.thrown().toString(), outcome.thrown());
        }

        public void check() {
            long[][] initial = heap.contents();
            Runnable restore = heap.save();
            Outcome jvm = Outcome.of(reference);
            if (jvm.thrown() != null) {
                fail("the test is wrong: it throws on the JVM", jvm.thrown());
            }
            long[][] expected = heap.contents();
            assertFalse(Arrays.deepEquals(initial, expected) && jvm.out().isEmpty(), "the test has no effect to check");
            restore.run();

            Outcome device = runCleanly();
            List<String> differences = heap.differencesFrom(expected, ulps);
            assertTrue(differences.isEmpty(), () -> String.join("\n", differences));
            assertPrinted(jvm.out(), device.out());
        }

        public void checkFault() {
            Runnable restore = heap.save();
            Throwable expected = Outcome.of(reference).thrown();
            assertNotNull(expected, "the test is wrong: it does not throw on the JVM");
            restore.run();

            Throwable actual = run().thrown();
            restore.run();
            assertNotNull(actual, () -> "the device did not throw " + expected);
            if (!expected.toString().equals(actual.toString())) {
                fail("expected " + expected + ", but got " + actual, actual);
            }
            assertEquals(sourceOf(expected), sourceOf(actual));
        }
    }

    private static void assertPrinted(String expected, String actual) {
        if (Boolean.getBoolean("tornado.printKernel") || Boolean.getBoolean("tornado.threadInfo")) {
            System.out.print(actual);
            assertTrue(actual.contains(expected), expected);
        } else {
            assertEquals(expected, actual);
        }
    }

    /** The innermost position in a test's own code. */
    public static String sourceOf(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace()).filter(frame -> frame.getClassName().startsWith("tornado.tests."))
                .map(frame -> frame.getFileName() + ":" + frame.getLineNumber()).findFirst().orElse("nowhere");
    }
}
