package tornado.examples.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceInformation;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Squares blocks of numbers on a Spark cluster. Each task runs on the GPU that Spark gave it, without being told. */
public final class SquareBlocks {
    private static final int BLOCKS = 8;
    private static final int BLOCK_LENGTH = 4096;
    private static final int PARTITIONS = 4;

    /** {@code assigned} is Spark's address of the task's GPU, or "none". */
    record Result(IntArray squares, String assigned, int deviceIndex, String deviceName) implements Serializable {
    }

    private SquareBlocks() {
    }

    static void square(IntArray values, IntArray squares) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            squares.set(i, values.get(i) * values.get(i));
        }
    }

    /** One plan serves all the blocks of a partition. */
    static Iterator<Result> squareAll(Iterator<IntArray> blocks) throws TornadoExecutionPlanException {
        IntArray values = new IntArray(BLOCK_LENGTH);
        IntArray squares = new IntArray(BLOCK_LENGTH);
        TaskGraph graph = new TaskGraph("spark")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, values)
                .task("square", SquareBlocks::square, values, squares)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, squares);
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        List<Result> results = new ArrayList<>();
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            TornadoDevice device = plan.getDevice(0);
            while (blocks.hasNext()) {
                IntArray block = blocks.next();
                IntStream.range(0, BLOCK_LENGTH).forEach(i -> values.set(i, block.get(i)));
                plan.execute();
                results.add(new Result(squares.slice(0, BLOCK_LENGTH), gpus == null ? "none" : gpus.addresses()[0],
                        device.getDeviceContext().getDeviceIndex(), device.getPhysicalDevice().getDeviceName()));
            }
        }
        return results.iterator();
    }

    public static void main(String[] args) {
        List<IntArray> blocks = IntStream.range(0, BLOCKS)
                .mapToObj(b -> IntArray.fromArray(IntStream.range(b * BLOCK_LENGTH, (b + 1) * BLOCK_LENGTH).toArray()))
                .toList();
        List<Result> results;
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("SquareBlocks"))) {
            results = spark.parallelize(blocks, PARTITIONS).mapPartitions(SquareBlocks::squareAll).collect();
        }

        for (int b = 0; b < BLOCKS; b++) {
            Result result = results.get(b);
            System.out.printf("Block %d: assigned GPU %s, ran on device %d, %s%n", b, result.assigned(),
                    result.deviceIndex(), result.deviceName());
            IntArray expected = new IntArray(BLOCK_LENGTH);
            square(blocks.get(b), expected);
            if (!IntStream.range(0, BLOCK_LENGTH).allMatch(i -> result.squares().get(i) == expected.get(i))) {
                throw new AssertionError("Block " + b + " is wrong");
            }
        }
    }
}
