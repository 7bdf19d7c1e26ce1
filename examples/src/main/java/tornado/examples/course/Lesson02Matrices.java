package tornado.examples.course;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;

/** Nested parallel loops span a plane. A matrix is off the heap, where a device reaches it fastest. */
public final class Lesson02Matrices {
    private static final int N = 64;

    private Lesson02Matrices() {
    }

    /** Write the plain loops: the compiler does the tiling. */
    static void multiply(Matrix2DFloat a, Matrix2DFloat b, Matrix2DFloat c) {
        for (@Parallel int i = 0; i < c.getNumRows(); i++) {
            for (@Parallel int j = 0; j < c.getNumColumns(); j++) {
                float sum = 0;
                for (int k = 0; k < a.getNumColumns(); k++) {
                    sum += a.get(i, k) * b.get(k, j);
                }
                c.set(i, j, sum);
            }
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        Matrix2DFloat a = new Matrix2DFloat(N, N);
        Matrix2DFloat b = new Matrix2DFloat(N, N);
        for (int cell = 0; cell < N * N; cell++) {
            a.set(cell / N, cell % N, cell % 7);
            b.set(cell / N, cell % N, cell % 5);
        }
        Matrix2DFloat product = new Matrix2DFloat(N, N);
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, a, b)
                .task("t0", Lesson02Matrices::multiply, a, b, product)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, product);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        // A kernel is plain Java, so the JVM can always give a second opinion.
        Matrix2DFloat expected = new Matrix2DFloat(N, N);
        multiply(a, b, expected);
        System.out.println("The corner of the product is " + product.get(0, 0));
        if (!product.asBuffer().equals(expected.asBuffer())) {
            throw new AssertionError("The device and the JVM disagree");
        }
    }
}
