package tornado.examples.course;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** A mistake in a kernel is the exception that the JVM would throw, with the line that made it. */
public final class Lesson07Faults {
    private Lesson07Faults() {
    }

    static void differences(int[] values, int[] steps) {
        for (@Parallel int i = 0; i < values.length; i++) {
            steps[i] = values[i + 1] - values[i]; // One too far.
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        int[] steps = new int[100];
        TaskGraph graph = new TaskGraph("s0")
                .task("t0", Lesson07Faults::differences, new int[100], steps)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, steps);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
            throw new AssertionError("The bad index went unnoticed");
        } catch (ArrayIndexOutOfBoundsException e) {
            StackTraceElement place = e.getStackTrace()[0];
            System.out.println(e.getMessage() + ", at " + place);
            if (!place.getMethodName().equals("differences")) {
                throw new AssertionError("The fault is not placed in the kernel", e);
            }
        }
    }
}
