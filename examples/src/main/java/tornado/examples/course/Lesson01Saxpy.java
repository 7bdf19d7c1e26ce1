package tornado.examples.course;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** A kernel is a method with a {@code @Parallel} loop. A graph says what to copy and to run, and a plan runs it. */
public final class Lesson01Saxpy {
    private Lesson01Saxpy() {
    }

    static void saxpy(float a, float[] x, float[] y) {
        for (@Parallel int i = 0; i < x.length; i++) {
            y[i] += a * x[i];
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        float[] x = {1, 2, 3};
        float[] y = {10, 20, 30};
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, x, y)
                .task("t0", Lesson01Saxpy::saxpy, 2f, x, y)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, y);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        System.out.println(Arrays.toString(y));
        if (!Arrays.equals(y, new float[] {12, 24, 36})) {
            throw new AssertionError("y is not 2x + y");
        }
    }
}
