package tornado.examples.course;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoProfilerResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The profiler says where an execution's time and bytes went. Only the first one compiles. */
public final class Lesson09Profiler {
    private Lesson09Profiler() {
    }

    static void halve(FloatArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) / 2);
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        FloatArray values = new FloatArray(1 << 16);
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, values)
                .task("t0", Lesson09Profiler::halve, values)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, values);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withProfiler(ProfilerMode.SILENT);
            for (int run = 1; run <= 2; run++) {
                TornadoProfilerResult profile = plan.execute().getProfilerResult();
                System.out.printf("Run %d: compiling %d ns, kernel %d ns, copies %d ns%n", run,
                        profile.getCompileTime(), profile.getDeviceKernelTime(), profile.getDataTransfersTime());
                if ((profile.getCompileTime() > 0) != (run == 1)) {
                    throw new AssertionError("The first run compiles, and no other");
                }
            }
        }
    }
}
