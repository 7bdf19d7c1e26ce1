package tornado.tests.harness;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import tornado.cuda.CudaProgram;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** Skips a test that needs more than a Java kernel does. */
public final class Needs {
    private static Boolean lacksNvrtc;

    private Needs() {
    }

    public static boolean isNvidias(TornadoVMBackendType type) {
        return type == TornadoVMBackendType.CUDA || type == TornadoVMBackendType.PTX;
    }

    /** Whether the default device is an NVIDIA GPU, or the simulator. */
    public static boolean isOnNvidias() {
        return isNvidias(TornadoExecutionPlan.DEFAULT_DEVICE.getTornadoVMBackend());
    }

    /** Flags that change nothing but that the device's kernels are compiled again. */
    public static String idleFlags(TornadoDevice device) {
        return device.getTornadoVMBackend() == TornadoVMBackendType.PTX ? "CU_JIT_LOG_VERBOSE 0" : "-DAGAIN";
    }

    public static void nvidiaGpu() {
        assumeTrue(isOnNvidias(), "it needs an NVIDIA GPU or the simulator");
    }

    /** For hand-written CUDA C. */
    public static synchronized void nvrtc() {
        nvidiaGpu();
        if (lacksNvrtc == null) {
            try {
                CudaProgram.fromSource("__global__ void empty() {}").compile();
                lacksNvrtc = false;
            } catch (RuntimeException e) {
                lacksNvrtc = e.getMessage().contains("which needs NVRTC");
            }
        }
        assumeFalse(lacksNvrtc, "it needs NVRTC");
    }

    /** For a test that uses more of the JDK than java.base. */
    public static void module(String name) {
        assumeTrue(ModuleLayer.boot().findModule(name).isPresent(), "this Java runtime lacks " + name);
    }
}
