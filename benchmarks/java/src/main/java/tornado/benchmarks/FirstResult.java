package tornado.benchmarks;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** A small program, whose start-up is timed. */
public final class FirstResult {
    private static final int LENGTH = 1024;

    private FirstResult() {
    }

    static void twice(FloatArray x, FloatArray result) {
        for (@Parallel int i = 0; i < result.getSize(); i++) {
            result.set(i, 2 * x.get(i));
        }
    }

    /** Prints 42.0. It uses a plan if its argument is {@code plan}, and otherwise calls its method directly. */
    public static void main(String[] args) throws TornadoExecutionPlanException {
        FloatArray x = new FloatArray(LENGTH);
        FloatArray result = new FloatArray(LENGTH);
        x.init(21);
        if (args[0].equals("plan")) {
            TaskGraph graph = new TaskGraph("first")
                    .transferToDevice(DataTransferMode.FIRST_EXECUTION, x)
                    .task("twice", FirstResult::twice, x, result)
                    .transferToHost(DataTransferMode.EVERY_EXECUTION, result);
            try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                plan.execute();
                System.out.println(result.get(LENGTH - 1));
            }
        } else {
            twice(x, result);
            System.out.println(result.get(LENGTH - 1));
        }
    }
}
