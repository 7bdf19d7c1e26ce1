package tornado.examples.course;

import java.util.Arrays;
import java.util.stream.IntStream;
import tornado.cuda.CudaKernel;
import tornado.cuda.CudaProgram;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Your own CUDA C++ is a task like any other, on the same buffers. This needs a GPU, or the simulator. */
public final class Lesson11Cuda {
    private static final String SOURCE = """
            __global__ void countBits(const int* values, int* counts, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) counts[i] = __popc(values[i]);
            }""";

    private Lesson11Cuda() {
    }

    static void number(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] = i;
        }
    }

    public static void main(String[] args) throws TornadoExecutionPlanException {
        CudaKernel countBits = CudaProgram.fromSource(SOURCE).compile().kernel("countBits");
        int[] values = new int[1000];
        int[] counts = new int[values.length];
        TaskGraph graph = new TaskGraph("s0")
                .task("java", Lesson11Cuda::number, values)
                .addTask(countBits.task("cuda", values, counts, values.length))
                .transferToHost(DataTransferMode.EVERY_EXECUTION, counts);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }

        System.out.println("999 has " + counts[999] + " bits set");
        if (!Arrays.equals(counts, IntStream.range(0, counts.length).map(Integer::bitCount).toArray())) {
            throw new AssertionError("CUDA and Java count differently");
        }
    }
}
