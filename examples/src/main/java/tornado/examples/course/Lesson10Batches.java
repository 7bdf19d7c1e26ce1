package tornado.examples.course;

import java.util.stream.IntStream;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Data that is larger than the device's memory passes through it in batches. Indices stay those of the whole. */
public final class Lesson10Batches {
    private Lesson10Batches() {
    }

    static void addIndex(IntArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) + i);
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        IntArray values = new IntArray(1_000_000);
        values.init(7);
        TaskGraph graph = new TaskGraph("s0")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, values)
                .task("t0", Lesson10Batches::addIndex, values)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, values);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withMemoryLimit("3MB").withBatch("1MB").execute();
        }

        System.out.println("4 MB went through 3 MB of device memory");
        if (!IntStream.range(0, values.getSize()).allMatch(i -> values.get(i) == 7 + i)) {
            throw new AssertionError("A batch was lost");
        }
    }
}
