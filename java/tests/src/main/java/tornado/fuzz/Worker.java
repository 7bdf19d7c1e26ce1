package tornado.fuzz;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/**
 * A process that reads batches, runs each kernel on its JVM and on its default device, and writes the verdicts. Its
 * argument is the percentage of seeds that get random schedules.
 */
public final class Worker {
    private Worker() {
    }

    public static void main(String[] args) throws Exception {
        ObjectOutputStream replies = new ObjectOutputStream(new BufferedOutputStream(System.out));
        System.setOut(System.err);
        // Fails now, rather than at every kernel, if there is no device.
        replies.writeObject(TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getDeviceName());
        replies.flush();
        ObjectInputStream requests = new ObjectInputStream(System.in);
        while (requests.readObject() instanceof Batch batch) {
            replies.writeObject(run(batch, Integer.parseInt(args[0])));
            replies.reset();
            replies.flush();
        }
    }

    private static Verdict[] run(Batch batch, int schedules) throws Exception {
        try (URLClassLoader forJvm = loaderOf(batch.forJvm()); URLClassLoader forDevice = loaderOf(batch.forDevice())) {
            Verdict[] verdicts = new Verdict[batch.entries().size()];
            if (batch.suite() != Suite.KERNELS) {
                for (int i = 0; i < verdicts.length; i++) {
                    long seed = batch.entries().get(i).seed();
                    drawSchedules(seed, schedules);
                    String name = Program.className(seed);
                    verdicts[i] = new ScenarioTrial(forJvm.loadClass(name), forDevice.loadClass(name), seed).run();
                }
                return verdicts;
            }
            drawSchedules(batch.entries().get(0).seed(), schedules);
            Arguments twin = (Arguments) forJvm.loadClass(Batch.TASK_CLASS).getConstructor().newInstance();
            Arguments task = (Arguments) forDevice.loadClass(Batch.TASK_CLASS).getConstructor().newInstance();
            try (TornadoExecutionPlan plan = plan(task, Program.usesContext(batch.entries().get(0).seed()))) {
                Outcome compilation = Outcome.of(plan::withPreCompilation);
                if (compilation.thrown() != null) {
                    Arrays.fill(verdicts, new Verdict(Verdict.Kind.NOT_COMPILED, compilation.thrown().toString())
                            .withReportsIn(compilation.err()));
                    return verdicts;
                }
                for (task.selected = 0; task.selected < verdicts.length; task.selected++) {
                    Batch.Entry entry = batch.entries().get(task.selected);
                    verdicts[task.selected] = compare(twin, task, plan, entry, compilation.err())
                            .withReportsIn(compilation.err());
                }
            }
            return verdicts;
        }
    }

    private static URLClassLoader loaderOf(File folder) throws MalformedURLException {
        return new URLClassLoader(new URL[] {folder.toURI().toURL()});
    }

    /** For the next plan, if its seed is among that percentage. */
    private static void drawSchedules(long seed, int percentage) {
        boolean isRandom = new Dice(-seed).percent(percentage);
        System.setProperty("tornado.schedule.seed", Long.toString(isRandom ? seed + 1 : 0));
    }

    private static TornadoExecutionPlan plan(Arguments task, boolean usesContext) {
        TaskGraph graph = new TaskGraph("fuzz").transferToDevice(DataTransferMode.EVERY_EXECUTION, task.arrays());
        if (usesContext) {
            graph.task("kernels", task::run, new KernelContext());
        } else {
            graph.task("kernels", () -> task.run(null));
        }
        graph.transferToHost(DataTransferMode.EVERY_EXECUTION, task.arrays());
        TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot());
        WorkerGrid grid = new WorkerGrid1D(ThreadGroups.COUNT * ThreadGroups.SIZE);
        grid.setLocalWork(ThreadGroups.SIZE, 1, 1);
        return usesContext ? plan.withGridScheduler(new GridScheduler("fuzz.kernels", grid)) : plan;
    }

    private static Verdict compare(Arguments twin, Arguments task, TornadoExecutionPlan plan, Batch.Entry entry,
            String warnings) {
        twin.selected = task.selected;
        twin.fill(entry.seed());
        Runnable reference = Program.usesContext(entry.seed()) ? () -> ThreadGroups.run(twin::run)
                : () -> twin.run(null);
        String expectedFault = describe(Outcome.of(reference).thrown());
        List<List<Object>> expected = twin.contents();

        task.fill(entry.seed());
        Outcome device = Outcome.of(plan::execute);
        String fault = describe(device.thrown());
        if (!fault.equals(expectedFault)) {
            return new Verdict(Verdict.Kind.WRONG_FAULT, expectedFault + " on the JVM, " + fault + " on the device");
        }
        if (device.thrown() != null) {
            return new Verdict(Verdict.Kind.SAME_FAULT, fault);
        }

        List<List<Object>> actual = task.contents();
        for (int i = 0; i < Buffer.LENGTH; i++) {
            for (Buffer buffer : Buffer.values()) {
                Object jvm = expected.get(i).get(buffer.ordinal());
                Object got = actual.get(i).get(buffer.ordinal());
                if (!jvm.equals(got)) {
                    return new Verdict(Verdict.Kind.WRONG_RESULT,
                            "%s[%d] is %s on the JVM, %s on the device".formatted(buffer.parameter(), i, jvm, got));
                }
            }
        }

        return Verdict.ifSerialised(warnings + device.err(), entry.seed()).filter(verdict -> !entry.mayRunInOrder())
                .orElse(new Verdict(Verdict.Kind.SAME_RESULT, ""));
    }

    /** The class and message, and the innermost line of generated code. */
    static String describe(Throwable thrown) {
        if (thrown == null) {
            return "no exception";
        }
        return thrown + Stream.of(thrown.getStackTrace()).filter(frame -> frame.getClassName().matches("Kernel\\d+"))
                .map(frame -> " at line " + frame.getLineNumber()).findFirst().orElse("");
    }
}
