package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import java.nio.file.Path;
import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** Tuning on the real device. Which schedule wins is the machine's affair; what the program sees is not. */
class TuningTest extends PlanFixture {
    private static final int SIZE = 131;

    @TempDir
    private Path cache;

    static void addProduct(float[] a, float[] c, int n) {
        System.out.println("adding");
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                for (int k = 0; k < n; k++) {
                    c[i * n + j] += a[i * n + k] * a[k * n + j];
                }
            }
        }
    }

    /** Only the device holds the sum between executions, so one more or one fewer run of the task would show. */
    public static void main(String[] args) throws Exception {
        float[] a = new float[SIZE * SIZE];
        for (int i = 0; i < a.length; i++) {
            a[i] = i % 17 / 7f;
        }
        float[] c = a.clone();
        float[] expected = a.clone();
        TaskGraph graph = new TaskGraph("g").transferToDevice(FIRST_EXECUTION, a, c)
                .task("t", TuningTest::addProduct, a, c, SIZE).transferToHost(EVERY_EXECUTION, c);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot()).withAutoTune()) {
            for (int round = 0; round < 3; round++) {
                plan.execute();
                addProduct(a, expected, SIZE);
                assertArrayEquals(expected, c);
                Arrays.fill(c, -1);
            }
        }
        System.out.println("right");
    }

    private String run() throws Exception {
        String output = ProcessTest.outputOf(
                ChildJvm.of(TuningTest.class, "-Dtornado.cache.dir=" + cache, "-Dtornado.autotune.seconds=2").start());
        assertMentions(output, "right");
        assertEquals(6, output.lines().filter("adding"::equals).count(), output);
        return output;
    }

    @Test
    void changesNothingThatTheProgramSeesAndIsDoneOnce() throws Exception {
        String first = run();
        var device = TornadoExecutionPlan.DEFAULT_DEVICE;
        if (device.getDeviceName().contains("simulator")) {
            assertMentions(first, "Nothing is tuned on the simulator");
        } else if (device.getTornadoVMBackend() == TornadoVMBackendType.JAVA
                || device.getDeviceType() == TornadoDeviceType.GPU) {
            assertMentions(first, "Tuning g.t on", "Tuned g.t in");
            String second = run();
            assertMentions(second, "g.t has been tuned before");
            assertFalse(second.contains("Tuning"), second);
        }
    }
}
