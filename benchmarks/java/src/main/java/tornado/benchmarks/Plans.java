package tornado.benchmarks;

import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import tornado.benchmarks.suite.Workload;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** What the tables do with plans. */
final class Plans {
    private Plans() {
    }

    static String deviceName() {
        return TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getPhysicalDevice().getDeviceName();
    }

    static TornadoVMBackendType backend() {
        return TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getTornadoVMBackend();
    }

    /** Whether the default device is an NVIDIA GPU, or the simulator. */
    static boolean isOnNvidias() {
        return backend() == TornadoVMBackendType.CUDA || backend() == TornadoVMBackendType.PTX;
    }

    /** A plan that leaves its results on the device. */
    static TornadoExecutionPlan resident(Workload workload) {
        return workload.plan(DataTransferMode.UNDER_DEMAND);
    }

    /** The same, with some options changed. No other thread may be making a plan. */
    static TornadoExecutionPlan resident(Workload workload, Map<String, String> options) {
        Properties before = (Properties) System.getProperties().clone();
        options.forEach(System::setProperty);
        try {
            return resident(workload);
        } finally {
            System.setProperties(before);
        }
    }

    /** The median microseconds of a profiled plan's kernels. Throws unless its results are right. */
    static double kernelTime(TornadoExecutionPlan plan, Workload workload, Duration period) {
        plan.execute();
        double time = Medians.over(period, () -> plan.execute().getProfilerResult().getDeviceKernelTime() / 1e3);
        check(plan, workload);
        return time;
    }

    /** Executes once more, fetches the results, and throws unless they are right. */
    static void check(TornadoExecutionPlan plan, Workload workload) {
        workload.restore();
        TornadoExecutionResult result = plan.execute();
        workload.poison();
        result.transferToHost(workload.results());
        workload.check("the kernel");
    }
}
