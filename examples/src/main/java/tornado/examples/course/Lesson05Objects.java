package tornado.examples.course;

import java.util.Arrays;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** A kernel may use your own classes. Calls are inlined and objects become registers, so they cost nothing. */
public final class Lesson05Objects {
    private static final int LIMIT = 50;

    record Complex(float re, float im) {
        Complex squarePlus(Complex c) {
            return new Complex(re * re - im * im + c.re, 2 * re * im + c.im);
        }

        boolean hasEscaped() {
            return re * re + im * im > 4;
        }
    }

    private Lesson05Objects() {
    }

    static void mandelbrot(float[] re, float[] im, int[] steps) {
        for (@Parallel int i = 0; i < steps.length; i++) {
            Complex c = new Complex(re[i], im[i]);
            int count = 0;
            for (Complex z = c; count < LIMIT && !z.hasEscaped(); z = z.squarePlus(c)) {
                count++;
            }
            steps[i] = count;
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        float[] re = {0, 1, -1, 0.5f};
        float[] im = {1, 0, 0, 0};
        int[] steps = new int[re.length];
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, re, im)
                .task("t0", Lesson05Objects::mandelbrot, re, im, steps)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, steps);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        System.out.println("Steps until escape: " + Arrays.toString(steps));
        if (!Arrays.equals(steps, new int[] {LIMIT, 2, LIMIT, 4})) {
            throw new AssertionError("Only i and -1 are in the set");
        }
    }
}
