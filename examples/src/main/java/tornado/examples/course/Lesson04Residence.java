package tornado.examples.course;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Copies cost more than most kernels. Send data once, leave it on the device, and fetch it when you need it. */
public final class Lesson04Residence {
    private static final int CELLS = 1024;
    private static final int ROUNDS = 10;

    private Lesson04Residence() {
    }

    static void shiftRight(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < CELLS; i++) {
            to.set((i + 1) % CELLS, from.get(i));
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        IntArray ring = new IntArray(CELLS);
        IntArray scratch = new IntArray(CELLS);
        ring.set(0, 1);
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, ring)
                .task("there", Lesson04Residence::shiftRight, ring, scratch)
                .task("back", Lesson04Residence::shiftRight, scratch, ring)
                .transferToHost(DataTransferMode.UNDER_DEMAND, ring);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            for (int round = 1; round < ROUNDS; round++) {
                plan.execute();
            }
            plan.execute().transferToHost(ring);
        }

        System.out.println("Cell " + 2 * ROUNDS + " holds " + ring.get(2 * ROUNDS));
        if (ring.get(2 * ROUNDS) != 1 || ring.get(0) != 0) {
            throw new AssertionError("The token is in the wrong cell");
        }
    }
}
