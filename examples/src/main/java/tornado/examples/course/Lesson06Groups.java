package tornado.examples.course;

import java.util.Arrays;
import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** With a {@code KernelContext} you write one thread, as in CUDA. A group shares local arrays and barriers. */
public final class Lesson06Groups {
    private static final int GROUP = 64;

    private Lesson06Groups() {
    }

    static void reverseEachGroup(KernelContext context, int[] values) {
        int[] shared = context.allocateIntLocalArray(GROUP);
        shared[context.localIdx] = values[context.globalIdx];
        context.localBarrier();
        values[context.globalIdx] = shared[GROUP - 1 - context.localIdx];
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        int[] values = IntStream.range(0, 4 * GROUP).toArray();
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, values)
                .task("t0", Lesson06Groups::reverseEachGroup, new KernelContext(), values)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, values);
        WorkerGrid grid = new WorkerGrid1D(values.length);
        grid.setLocalWork(GROUP, 1, 1);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withGridScheduler(new GridScheduler("s0.t0", grid)).execute();
        }

        System.out.println("The groups start with " + values[0] + ", " + values[GROUP] + ", ...");
        if (!Arrays.equals(values, IntStream.range(0, values.length).map(i -> i ^ (GROUP - 1)).toArray())) {
            throw new AssertionError("A group is not reversed");
        }
    }
}
