package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;

/** A matrix moves as one array until the plan meets one of its rows in another way. No result shows when that is. */
class RowsTest extends PlanFixture {
    private final int[][] rows = {{1, 2}, {3, 4}, {5, 6}};

    static void addRowNumbers(int[][] cells) {
        for (@Parallel int i = 0; i < cells.length; i++) {
            for (@Parallel int j = 0; j < cells[i].length; j++) {
                cells[i][j] += 10 * (i + 1);
            }
        }
    }

    static void twice(int[] row) {
        for (@Parallel int j = 0; j < row.length; j++) {
            row[j] *= 2;
        }
    }

    private TaskGraph resident() {
        return new TaskGraph("g").transferToDevice(FIRST_EXECUTION, (Object) rows)
                .task("t", RowsTest::addRowNumbers, rows).transferToHost(UNDER_DEMAND, (Object) rows);
    }

    @Test
    void oneRowCanBeFetched() {
        TornadoExecutionPlan plan = plan(resident());
        plan.execute().transferToHost(rows[1]);
        assertArrayEquals(new int[][] {{1, 2}, {23, 24}, {5, 6}}, rows);
        plan.execute().transferToHost((Object) rows);
        assertArrayEquals(new int[][] {{21, 22}, {43, 44}, {65, 66}}, rows);
    }

    @Test
    void swappedRowsKeepWhatTheDeviceHasOfThem() {
        TornadoExecutionPlan plan = plan(resident());
        plan.execute();
        int[] first = rows[0];
        rows[0] = rows[2];
        rows[2] = first;
        plan.execute().transferToHost((Object) rows);
        assertArrayEquals(new int[][] {{45, 46}, {43, 44}, {41, 42}}, rows);
    }

    @Test
    void replacedRowsCanStillBeFetched() {
        TornadoExecutionPlan plan = plan(resident());
        plan.execute();
        int[][] old = rows.clone();
        for (int i = 0; i < rows.length; i++) {
            rows[i] = new int[i];
        }
        TornadoExecutionResult result = plan.execute();
        result.transferToHost(old[2], rows);
        assertArrayEquals(new int[][] {{1, 2}, {3, 4}, {35, 36}}, old);
        assertArrayEquals(new int[][] {{}, {20}, {30, 30}}, rows);
    }

    @Test
    void aLaterGraphMayTakeOneRow() {
        TornadoExecutionPlan plan = plan(resident(), new TaskGraph("h").task("t", RowsTest::twice, rows[1]));
        plan.withGraph(0).execute();
        plan.withGraph(1).execute();
        plan.withGraph(0).execute().transferToHost((Object) rows);
        assertArrayEquals(new int[][] {{21, 22}, {66, 68}, {65, 66}}, rows);
    }

    @Test
    void tasksMayTakeAnArrayItsPlaneAndItsRow() {
        int[][][] cube = {{{0, 0}, {0, 0}, {0, 0}}, rows};
        plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, (Object) cube)
                .task("cube", all -> all[1][2][0]++, cube).task("plane", RowsTest::addRowNumbers, rows)
                .task("row", RowsTest::twice, rows[2]).task("again", all -> all[0][0][0] = all[1][2][0], cube)
                .transferToHost(EVERY_EXECUTION, (Object) cube)).execute();
        assertArrayEquals(new int[][][] {{{72, 0}, {0, 0}, {0, 0}}, {{11, 12}, {23, 24}, {72, 72}}}, cube);
    }

    @Test
    void aTaskOnTheJvmMaySwapRowsBetweenTwoKernels() {
        set("tornado.recover.bailout", "true");
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, (Object) rows)
                .task("before", RowsTest::addRowNumbers, rows).task("swap", cells -> {
                    int[] first = cells[0];
                    cells[0] = cells[1];
                    cells[1] = first;
                    first[0] = -first[0];
                }, rows).task("after", RowsTest::addRowNumbers, rows).transferToHost(EVERY_EXECUTION, (Object) rows));
        plan.execute();
        assertArrayEquals(new int[][] {{33, 34}, {9, 32}, {65, 66}}, rows);
        plan.execute();
        assertArrayEquals(new int[][] {{39, 62}, {-23, 64}, {125, 126}}, rows);
    }

    @Test
    void correctingOneRowAfterAFaultLeavesTheOthers() {
        int[] divisor = {0};
        TornadoExecutionPlan plan = plan(resident().transferToDevice(EVERY_EXECUTION, divisor)
                .task("divide", by -> by[0] = 8 / by[0], divisor));
        assertThrows(ArithmeticException.class, plan::execute);
        divisor[0] = 1;
        rows[1][0] = 1000;
        plan.execute().transferToHost((Object) rows);
        assertArrayEquals(new int[][] {{21, 22}, {1020, 24}, {65, 66}}, rows);
    }

    @Test
    void whatWentWithAClosedPlanIsMissedInEachRow() throws TornadoExecutionPlanException {
        TornadoExecutionPlan plan = plan(resident());
        plan.execute();
        plan.close();
        rows[0] = new int[2];
        assertMentions(assertThrows(TornadoRuntimeException.class, plan::execute).getMessage(), "discarded");
    }

    @Test
    void aLargeMatrixRunsInBatches() {
        int[][] large = new int[64][100];
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("t", cells -> {
            for (@Parallel int i = 0; i < cells.length; i++) {
                for (int j = 0; j < cells[i].length; j++) {
                    cells[i][j] += i;
                }
            }
        }, large).transferToHost(EVERY_EXECUTION, (Object) large));
        plan.withBatch("4KB").execute().transferToHost(large[5]);
        plan.execute();
        assertArrayEquals(new int[] {10, 126}, new int[] {large[5][0], large[63][99]});
    }
}
