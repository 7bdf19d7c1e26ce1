package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import tornado.tests.harness.Needs;
import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoDeviceNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Finding and choosing devices, and what a plan can show about its work. */
class DeviceTest extends PlanFixture {
    private final TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
    private final IntArray to = ints(0, 0);
    private final TaskGraph graph = copying("s0", ints(1, 2), to).transferToHost(EVERY_EXECUTION, to);

    @Test
    void everyDeviceDescribesItselfAndRuns() {
        TornadoExecutionPlan plan = plan(graph);
        assertEquals(TornadoExecutionPlan.DEFAULT_DEVICE, plan.getDevice(0));
        for (TornadoDevice device : TornadoExecutionPlan.getTornadoDeviceMap().getDevicesByName("").toList()) {
            assertFalse(device.getDeviceName().isBlank());
            assertTrue(device.getMaxGlobalMemory() > 0 && device.getPhysicalDevice().getMaxThreadsPerBlock() >= 256);
            TornadoVMBackendType backend = runtime.getBackendType(device.getBackendIndex());
            if (backend != TornadoVMBackendType.OPENCL) {
                assertEquals(device.getDeviceType() == TornadoDeviceType.CPU, backend == TornadoVMBackendType.JAVA);
            }
            to.clear();
            plan.withDevice(device).execute();
            assertEquals(device, plan.getDevice(0));
            assertHolds(to, 1, 2);
        }
    }

    @Test
    void badIndicesAreRefused() {
        assertThrows(TornadoBackendNotFound.class, () -> TornadoExecutionPlan.getDevice(runtime.getNumBackends(), 0));
        assertThrows(TornadoDeviceNotFound.class, () -> TornadoExecutionPlan.getDevice(0, -1));
        assertThrows(TornadoRuntimeException.class, () -> plan(graph).withDevice("s0.t9", runtime.getDefaultDevice()));
    }

    @Test
    void theMostSpecificChoiceOfDeviceWins() {
        set("tornado.recover.bailout", "true");
        set("s0.device", "0:99");
        assertThrows(TornadoDeviceNotFound.class, plan(graph)::execute);
        set("s0.copy.device", "99:0");
        assertThrows(TornadoBackendNotFound.class, plan(graph)::execute);
        plan(graph).withDevice("s0.copy", runtime.getDefaultDevice()).execute();
        assertHolds(to, 1, 2);
    }

    @Test
    void aBadOptionIsNamed() {
        set("tornado.checks", "perhaps");
        assertMentions(assertThrows(TornadoRuntimeException.class, () -> plan(graph)).getMessage(), "tornado.checks");
    }

    @Test
    void kernelsAreSavedOrPrinted(@TempDir Path folder) throws IOException {
        set("tornado.print.kernel.dir", folder.toString());
        plan(graph).execute();
        String source;
        try (Stream<Path> files = Files.list(folder)) {
            source = Files.readString(files.findFirst().orElseThrow());
        }
        assertMentions(source, "copy");
        assertMentions(Outcome.of(plan(graph).withPrintKernel()::execute).out(), source);
    }

    @Test
    void theIrIsPrintedAfterEachPass() {
        set("tornado.print.ir", "true");
        assertMentions(Outcome.of(plan(graph)::execute).out(), "// s0.copy after the front end", "\nkernel \"");
    }

    @Test
    void compilerFlagsReachTheCompiler() {
        TornadoExecutionPlan plan = plan(graph);
        TornadoVMBackendType backend = plan.getDevice(0).getTornadoVMBackend();
        if (backend == TornadoVMBackendType.CUDA) {
            Needs.nvrtc();
        }
        plan.withCompilerFlags(backend, "--no-such-flag");
        if (backend == TornadoVMBackendType.JAVA) {
            assertDoesNotThrow(() -> plan.execute(), "the CPU device takes no flags");
        } else {
            assertMentions(assertThrows(RuntimeException.class, plan::execute).getMessage(), "no-such-flag");
        }
    }
}
