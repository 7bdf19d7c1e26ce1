package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.util.List;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.Data;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** When data moves between host and device. */
class TransferTest extends PlanFixture {
    private final IntArray x = ints(1, 2, 3);
    private final IntArray y = ints(10, 20, 30);
    private final IntArray z = ints(0, 0, 0);

    @Test
    void everyExecutionSeesEdits() {
        TornadoExecutionPlan plan = plan(
                copying("g", x, y).transferToDevice(EVERY_EXECUTION, x).transferToHost(EVERY_EXECUTION, y));
        plan.execute();
        x.set(1, 7);
        plan.execute();
        assertHolds(y, 1, 7, 3);
    }

    @Test
    void firstExecutionSeesEditsOnlyAfterMemoryIsFreed() {
        TornadoExecutionPlan plan = plan(
                copying("g", x, y).transferToDevice(FIRST_EXECUTION, x).transferToHost(EVERY_EXECUTION, y));
        plan.execute();
        x.set(1, 7);
        plan.execute();
        assertHolds(y, 1, 2, 3);
        assertTrue(plan.getCurrentDeviceMemoryUsage() >= x.getNumBytesOfSegment());
        assertEquals(0, plan.freeDeviceMemory().getCurrentDeviceMemoryUsage());
        plan.execute();
        assertHolds(y, 1, 7, 3);
    }

    @Test
    void anOutputKeepsWhatIsNotWritten() {
        plan(copying("g", ints(1, 2), y).transferToHost(EVERY_EXECUTION, y)).execute();
        assertHolds(y, 1, 2, 30);
    }

    @Test
    void resultsWaitOnTheDevice() {
        TornadoExecutionResult result = plan(
                copying("g", x, y).transferToDevice(EVERY_EXECUTION, x, y).transferToHost(UNDER_DEMAND, y)).execute();
        assertHolds(y, 10, 20, 30);
        result.transferToHost(new DataRange(y).withOffset(1).withSize(1));
        assertHolds(y, 10, 2, 30);
        result.transferToHost(new DataRange(y).withOffset(2));
        assertHolds(y, 10, 2, 3);
        result.transferToHost(y);
        assertHolds(y, 1, 2, 3);
        assertThrows(TornadoRuntimeException.class,
                () -> result.transferToHost(new DataRange(y).withOffset(2).withSize(2)));
    }

    @Test
    void aGraphConsumesFromAnyEarlierOne() {
        TornadoExecutionPlan plan = plan(copying("first", x, y).persistOnDevice(y), copying("other", x, ints(0, 0, 0)),
                copying("last", y, z).consumeFromDevice("first", y).transferToHost(EVERY_EXECUTION, z));
        plan.withGraph(0).execute();
        plan.withGraph(1).execute();
        assertHolds(z, 0, 0, 0);
        plan.withGraph(2).execute();
        assertHolds(y, 10, 20, 30);
        assertHolds(z, 1, 2, 3);
    }

    @Test
    void aHeapArrayOfSeveralChunksArrivesWhole() {
        int[] from = Data.range(700_001);
        long[] to = new long[from.length];
        plan(new TaskGraph("g").task("widen", (a, b) -> {
            for (@Parallel int i = 0; i < a.length; i++) {
                b[i] = a[i];
            }
        }, from, to).transferToHost(EVERY_EXECUTION, to)).execute();
        assertArrayEquals(IntStream.of(from).asLongStream().toArray(), to);
    }

    @Test
    void namingAnObjectNamesItsArrays() {
        record Pair(IntArray from, List<IntArray> to) {
        }
        Pair pair = new Pair(x, List.of(y));
        TornadoExecutionPlan plan = plan(
                copying("g", x, y).transferToDevice(EVERY_EXECUTION, pair).transferToHost(EVERY_EXECUTION, pair));
        plan.execute();
        x.set(0, 7);
        plan.execute();
        assertHolds(y, 7, 2, 3);
    }

    static final class Buffers {
        IntArray current;
        IntArray next;
        int step;

        void advance() {
            for (@Parallel int i = 0; i < current.getSize(); i++) {
                next.set(i, current.get(i) + step);
            }
        }
    }

    @Test
    void fieldsAreReadAtEachExecution() {
        Buffers buffers = new Buffers();
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, buffers)
                .task("advance", Buffers::advance, buffers).transferToHost(EVERY_EXECUTION, buffers));
        buffers.current = x;
        for (int step = 1; step <= 3; step++) {
            buffers.step = step;
            buffers.next = ints(0, 0, 0);
            plan.execute();
            buffers.current = buffers.next;
        }
        assertHolds(buffers.current, 7, 8, 9);
    }

    @Test
    void aLaterTaskSeesAFieldThatAnEarlierOneWrote() {
        Buffers buffers = new Buffers();
        buffers.current = x;
        buffers.next = y;
        plan(new TaskGraph("g").task("choose", b -> b.step = b.current.get(2), buffers)
                .task("advance", Buffers::advance, buffers).transferToHost(EVERY_EXECUTION, y)).execute();
        assertEquals(3, buffers.step);
        assertHolds(y, 4, 5, 6);
    }

    static void incrementRows(int[][] rows) {
        for (@Parallel int i = 0; i < rows.length; i++) {
            for (int j = 0; j < rows[i].length; j++) {
                rows[i][j]++;
            }
        }
    }

    @Test
    void rowsCanBeReplacedBetweenExecutions() {
        int[][] rows = {{1}, {}, {2, 3}};
        // Without the casts, as people write it: the array itself becomes the varargs array.
        Object[] spread = rows;
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, spread)
                .task("increment", TransferTest::incrementRows, rows).transferToHost(EVERY_EXECUTION, spread));
        plan.execute();
        rows[1] = new int[] {7, 8, 9};
        plan.execute();
        assertArrayEquals(new int[][] {{3}, {8, 9, 10}, {4, 5}}, rows);
    }

    private static final int[] TABLE = {0};
    private static final int[] TOTAL = {0};

    @Test
    void staticArraysFollowTheHost() {
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("add", () -> TOTAL[0] += TABLE[0]));
        TABLE[0] = 2;
        TOTAL[0] = 1;
        plan.execute();
        TABLE[0] = 5;
        TOTAL[0] *= 10;
        plan.execute();
        assertEquals(35, TOTAL[0]);
    }

    static void sum(IntArray values, @Reduce IntArray result) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            result.set(0, result.get(0) + values.get(i));
        }
    }

    @Test
    void reductionsDoNotAddUpOverExecutions() {
        IntArray result = ints(100);
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, x)
                .task("sum", TransferTest::sum, x, result).transferToHost(EVERY_EXECUTION, result));
        plan.execute();
        assertHolds(result, 106);
        x.set(0, 11);
        plan.execute();
        assertHolds(result, 116);
    }
}
