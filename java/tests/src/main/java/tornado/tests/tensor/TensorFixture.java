package tornado.tests.tensor;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import tornado.tests.harness.KernelRun;
import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.exceptions.TornadoDeviceMMANotSupported;

/** Runs kernels that mean nothing on one JVM thread, and skips the test on a GPU that is too old for them. */
abstract class TensorFixture {
    static final KernelContext CONTEXT = new KernelContext();

    /** What one execution throws, or null. */
    static Throwable thrownBy(KernelRun run) {
        Outcome[] outcome = new Outcome[1];
        run.withPlan(execution -> {
            outcome[0] = execution.run();
            Throwable thrown = outcome[0].thrown();
            assumeFalse(thrown instanceof TornadoDeviceMMANotSupported, () -> thrown.getMessage());
        });
        return outcome[0].thrown();
    }

    static void execute(KernelRun run) {
        Throwable thrown = thrownBy(run);
        if (thrown != null) {
            throw new AssertionError(thrown.toString(), thrown);
        }
    }

    /** The product of two row-major matrices. */
    static double[] product(double[] a, double[] b, int depth) {
        int columns = b.length / depth;
        double[] c = new double[a.length / depth * columns];
        for (int i = 0; i < c.length; i++) {
            for (int k = 0; k < depth; k++) {
                c[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
            }
        }
        return c;
    }
}
