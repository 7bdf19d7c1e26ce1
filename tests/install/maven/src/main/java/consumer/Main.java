package consumer;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** A user's program, built with no flags against the one dependency. */
public final class Main {
    private Main() {
    }

    static void square(IntArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) * values.get(i));
        }
    }

    public static void main(String[] args) throws Exception {
        IntArray values = IntArray.fromElements(2, 3, 4);
        TaskGraph graph = new TaskGraph("s0").task("t0", Main::square, values)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, values);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
            boolean onGpu = plan.getDevice(0).getDeviceType() == TornadoDeviceType.GPU;
            if (onGpu != (System.getenv("TORNADO_SIMULATE") != null)) {
                throw new AssertionError("It ran on " + plan.getDevice(0));
            }
        }
        if (!Arrays.equals(values.toHeapArray(), new int[] {4, 9, 16})) {
            throw new AssertionError(Arrays.toString(values.toHeapArray()));
        }
    }
}
