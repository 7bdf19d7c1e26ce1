package tornado.examples.course;

import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Iterations must be independent, except that all of them may add to a {@code @Reduce} result. */
public final class Lesson03Reduction {
    private Lesson03Reduction() {
    }

    static void sum(int[] values, @Reduce long[] total) {
        for (@Parallel int i = 0; i < values.length; i++) {
            total[0] += values[i];
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        int[] values = IntStream.rangeClosed(1, 100_000).toArray();
        long[] total = {0};
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, values)
                .task("t0", Lesson03Reduction::sum, values, total)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, total);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        System.out.println("1 + 2 + ... + 100000 = " + total[0]);
        if (total[0] != 100_000L * 100_001 / 2) {
            throw new AssertionError("Gauss says otherwise");
        }
    }
}
