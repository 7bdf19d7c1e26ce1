package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/**
 * Memory stays flat over many plans and many executions. {@code -Dendurance.plans} says how many plans; there are ten
 * times as many executions of a single one. The CPU device's and the simulator's buffers are part of the native heap.
 */
class EnduranceTest {
    private static final String PLANS = "endurance.plans";

    /** What the process holds after a collection. Sizes are in KB. */
    private record Usage(long resident, long nativeHeap, long javaHeap, long references, long files, long mappings) {
        static final String HEADING = "resident KB  native heap KB  Java heap KB  JNI references  files  mappings";

        static Usage now() throws IOException, JMException, InterruptedException {
            // The second takes what the first left to cleaners.
            for (int i = 0; i < 2; i++) {
                System.gc();
                Thread.sleep(50);
            }
            long javaHeap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024;
            String malloc = askJvm("systemNativeHeapInfo").replaceFirst("(?s).*</heap>", "");
            long nativeHeap = sum(malloc, "type=\"(?:current\"|mmap\" count=\"\\d+\") size=\"(\\d+)")
                    - sum(malloc, "type=\"(?:fast|rest)\" count=\"\\d+\" size=\"(\\d+)");
            long references = sum(askJvm("threadPrint", (Object) new String[0]), "(?:global|weak) refs: (\\d+)");
            try (Stream<Path> files = Files.list(Path.of("/proc/self/fd"))) {
                return new Usage(sum(Files.readString(Path.of("/proc/self/status")), "VmRSS:\\s*(\\d+)"),
                        nativeHeap / 1024, javaHeap, references, files.count(),
                        Files.readAllLines(Path.of("/proc/self/maps")).size());
            }
        }

        private static String askJvm(String command, Object... arguments) throws JMException {
            String[] types = Stream.of(arguments).map(argument -> argument.getClass().getName()).toArray(String[]::new);
            return (String) ManagementFactory.getPlatformMBeanServer()
                    .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), command, arguments, types);
        }

        private static long sum(String text, String pattern) {
            return Pattern.compile(pattern).matcher(text).results().map(match -> Long.valueOf(match.group(1)))
                    .reduce(Long::sum).orElseThrow();
        }

        /** The margins, for the JVM's own compiler and a cleaner that lags, do not grow with the length of the run. */
        void assertLike(Usage earlier) {
            assertTrue(resident <= earlier.resident + 16_384, "the resident set grows");
            assertTrue(nativeHeap <= earlier.nativeHeap + 2048, "the native heap grows");
            assertTrue(javaHeap <= earlier.javaHeap + 512, "the Java heap grows");
            assertTrue(references <= earlier.references + 200, "JNI references leak");
            assertTrue(files <= earlier.files + 2, "files stay open");
            assertTrue(mappings <= earlier.mappings + 200, "mappings leak");
        }

        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%11d  %14d  %12d  %14d  %5d  %8d", resident, nativeHeap, javaHeap,
                    references, files, mappings);
        }
    }

    /** The child process, whose heap has a fixed size. */
    static final class Main {
        private static final int SAMPLES = 5;

        private interface Step {
            void take(int number) throws TornadoExecutionPlanException;
        }

        private static void repeat(String what, int count, Step step) throws Exception {
            System.out.printf("%10s  seconds  %s%n", what, Usage.HEADING);
            long start = System.nanoTime();
            Usage first = null;
            for (int done = 1; done <= count; done++) {
                step.take(done);
                if (done % (count / SAMPLES) == 0) {
                    Usage usage = Usage.now();
                    System.out.printf(Locale.ROOT, "%10d  %7.1f  %s%n", done, (System.nanoTime() - start) / 1e9, usage);
                    first = first == null ? usage : first;
                    usage.assertLike(first);
                }
            }
        }

        /** Every tenth plan is left to the collector. */
        private static void usePlan(int number) throws TornadoExecutionPlanException {
            int[] sums = new int[256 + number % 64 * 4];
            TornadoExecutionPlan plan = ConcurrencyTest.accumulating(new IntArray(sums.length), sums, number);
            plan.execute();
            ConcurrencyTest.assertAccumulated(sums, number, 1);
            if (number % 10 != 5) {
                plan.close();
            }
        }

        public static void main(String[] args) throws Exception {
            int plans = Integer.getInteger(PLANS);
            // Measuring loads classes of its own.
            Usage.now();
            Usage.now();
            repeat("plans", plans, Main::usePlan);

            int[] sums = new int[256];
            try (TornadoExecutionPlan plan = ConcurrencyTest.accumulating(new IntArray(sums.length), sums, 1)) {
                plan.execute();
                long deviceBytes = plan.getCurrentDeviceMemoryUsage();
                repeat("executions", 10 * plans, number -> {
                    plan.execute();
                    assertEquals(deviceBytes, plan.getCurrentDeviceMemoryUsage());
                });
            }
            ConcurrencyTest.assertAccumulated(sums, 1, 1 + 10 * plans);
        }
    }

    @Test
    void memoryStaysFlat() throws Exception {
        Needs.module("jdk.management");
        Process process = ChildJvm.of(Main.class, "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch",
                "-XX:MarkSweepAlwaysCompactCount=1", "-D" + PLANS + "=" + Integer.getInteger(PLANS, 1000)).start();
        process.getInputStream().transferTo(System.out);
        assertEquals(0, process.waitFor());
    }
}
