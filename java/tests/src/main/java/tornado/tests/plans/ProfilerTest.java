package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.TornadoProfilerResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.profiler.ChromeEventTracer;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The profiler's figures, its JSON and the trace. */
class ProfilerTest extends PlanFixture {
    private final int[] in = new int[100];
    private final int[] out = new int[60];

    @TempDir
    private Path folder;

    static void twice(int[] from, int[] to) {
        for (@Parallel int i = 0; i < to.length; i++) {
            to[i] = 2 * from[i];
        }
    }

    private TaskGraph graph(String name, int upload, int download) {
        return new TaskGraph(name).transferToDevice(upload, in).task("t", ProfilerTest::twice, in, out)
                .transferToHost(download, out);
    }

    private TaskGraph graph(String name) {
        return graph(name, EVERY_EXECUTION, EVERY_EXECUTION);
    }

    private static List<Long> numbersOf(String key, String json) {
        return Pattern.compile("\"" + key + "\": \"(\\d+)\"").matcher(json).results()
                .map(match -> Long.valueOf(match.group(1))).toList();
    }

    private static String printedBy(Runnable work) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream old = System.out;
        System.setOut(new PrintStream(printed));
        try {
            work.run();
        } finally {
            System.setOut(old);
        }
        return printed.toString();
    }

    @Test
    void figuresAreThoseOfTheLatestExecution() {
        TornadoExecutionPlan plan = plan(graph("g", FIRST_EXECUTION, EVERY_EXECUTION))
                .withProfiler(ProfilerMode.SILENT).withCUDAGraph();
        TornadoProfilerResult profile = plan.execute().getProfilerResult();
        assertTrue(profile.getTornadoCompilerTime() > 0 && profile.getDriverInstallTime() > 0);
        assertTrue(profile.getDeviceKernelTime() > 0 && profile.getDeviceWriteTime() > 0);
        assertTrue(profile.getTotalTime() > profile.getCompileTime() + profile.getDeviceKernelTime());
        assertEquals(400, profile.getTotalBytesCopyIn());
        assertEquals(640, profile.getTotalBytesTransferred());
        assertEquals(640, profile.getTotalDeviceMemoryUsage());

        plan.execute();
        assertEquals(0, profile.getCompileTime());
        assertEquals(0, profile.getDeviceWriteTime());
        assertEquals(List.of(400L, 0L), numbersOf("TOTAL_COPY_IN_SIZE_BYTES", profile.getProfileLog()));
        assertEquals(profile.getDeviceKernelTime(), numbersOf("TASK_KERNEL_TIME", profile.getProfileLog()).get(1));
    }

    @Test
    void transfersAreTheSameWhereADeviceUsesAnArrayInPlace() {
        IntArray from = ints(1, 2, 3);
        IntArray to = new IntArray(3);
        TornadoProfilerResult profile = plan(copying("g", from, to).transferToDevice(EVERY_EXECUTION, from)
                .transferToHost(EVERY_EXECUTION, to)).withProfiler(ProfilerMode.SILENT).execute().getProfilerResult();
        assertHolds(to, 1, 2, 3);
        assertEquals(12, profile.getTotalBytesCopyIn());
        assertEquals(12, profile.getTotalBytesCopyOut());
        assertTrue(profile.getDataTransferDispatchTime() > 0 && profile.getKernelDispatchTime() > 0);
    }

    @Test
    void nothingIsCollectedUnasked() {
        TornadoProfilerResult profile = plan(graph("g")).execute().getProfilerResult();
        assertEquals(0, profile.getTotalTime() + profile.getTotalBytesTransferred());
        assertEquals("", profile.getProfileLog());
    }

    @Test
    void figuresAreSummedOverTheSelectedGraphsAndOutliveThePlan() throws Exception {
        TornadoExecutionPlan plan = plan(graph("a"), graph("b")).withProfiler(ProfilerMode.SILENT);
        TornadoProfilerResult profile = plan.execute().getProfilerResult();
        assertEquals(480, profile.getTotalBytesCopyOut());
        plan.withGraph(1).execute();
        plan.close();
        assertEquals(240, profile.getTotalBytesCopyOut());
        assertMentions(printedBy(profile::dumpProfiles), "\"b.t\": {");
        plan.clearProfiles();
        assertEquals(0, profile.getTotalBytesCopyOut());
    }

    @Test
    void aCopyOnDemandIsAdded() {
        TornadoExecutionResult result = plan(graph("g", EVERY_EXECUTION, UNDER_DEMAND))
                .withProfiler(ProfilerMode.SILENT).execute();
        assertEquals(0, result.getProfilerResult().getTotalBytesCopyOut());
        result.transferToHost(out);
        assertEquals(240, result.getProfilerResult().getTotalBytesCopyOut());
        assertEquals(List.of(240L),
                numbersOf("COPY_OUT_SIZE_BYTES_SYNC", printedBy(result.getProfilerResult()::dumpProfiles)));
    }

    @Test
    void onlyTheConsoleModePrintsAndNamesStayText() {
        TornadoExecutionPlan plan = plan(graph("a\"b\\\n"));
        assertEquals("", printedBy(plan.withProfiler(ProfilerMode.SILENT)::execute));
        assertMentions(printedBy(plan.withProfiler(ProfilerMode.CONSOLE)::execute), "{\n    \"a\\\"b\\\\\\u000a\": {\n",
                "\"a\\\"b\\\\\\u000a.t\": {", "twice\"", "\"BACKEND\": \"", "\"POWER_USAGE_mW\": \"");
        assertEquals("", printedBy(plan.withoutProfiler()::execute));
    }

    @Test
    void dumpsAreAppendedToAFileOrPutInAFolder() throws IOException {
        set("tornado.profiler", "true");
        set("tornado.log.profiler", "true");
        Path file = Files.writeString(folder.resolve("old.json"), "{}\n");
        set("tornado.profiler.dump.dir", file.toString());
        String log = plan(graph("g")).execute().getProfilerResult().getProfileLog();
        assertEquals("{}\n" + log, Files.readString(file));
        set("tornado.profiler.dump.dir", folder.toString());
        log = plan(graph("g")).execute().getProfilerResult().getProfileLog();
        assertEquals(log, Files.readString(folder.resolve("profile.json")));
    }

    @Test
    void theTraceHasThePlansWorkAndTheProgramsOwn() throws IOException {
        Path file = folder.resolve("trace.json");
        set(ChromeEventTracer.CHROME_EVENT_TRACER_FILENAME_KEY, file.toString());
        assertEquals(1, ChromeEventTracer.trace("unseen", () -> 1));
        assertFalse(Files.exists(file));

        set(ChromeEventTracer.CHROME_EVENT_TRACER_ENABLED_KEY, "true");
        assertEquals("", printedBy(() -> ChromeEventTracer.trace("my \"step\"", plan(graph("g"))::execute)));
        String trace = Files.readString(file);
        assertMentions(trace, "\"name\": \"g.t\", \"cat\": \"kernel\"", "\"name\": \"g\", \"cat\": \"graph\"",
                "{\"bytes\": 400}", "{\"bytes\": 240}", "\"name\": \"my \\\"step\\\"\"");
        assertTrue(trace.endsWith("}\n]}\n") && trace.indexOf(']') == trace.lastIndexOf(']'), trace);
    }
}
