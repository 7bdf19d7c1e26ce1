package tornado.examples.course;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** A plan runs on the default device, or on the one that you choose. The kernel stays the same. */
public final class Lesson08Devices {
    private Lesson08Devices() {
    }

    static void increment(int[] counters) {
        for (@Parallel int i = 0; i < counters.length; i++) {
            counters[i]++;
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        int[] counters = new int[256];
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, counters)
                .task("t0", Lesson08Devices::increment, counters)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, counters);
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        int visited = 0;
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            for (int backend = 0; backend < runtime.getNumBackends(); backend++) {
                for (TornadoDevice device : runtime.getBackend(backend).getAllDevices()) {
                    plan.withDevice(device).execute();
                    System.out.println("Ran on " + device.getPhysicalDevice().getDeviceName());
                    visited++;
                }
            }
        }

        if (visited == 0 || counters[255] != visited) {
            throw new AssertionError("Not every device has counted");
        }
    }
}
