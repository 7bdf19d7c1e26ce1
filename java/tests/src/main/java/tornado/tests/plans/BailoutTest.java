package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import tornado.tests.harness.Data;
import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Tasks that cannot be compiled. */
class BailoutTest extends PlanFixture {
    private static final KernelContext STATIC_CONTEXT = new KernelContext();

    private final IntArray values = ints(99);

    static void appendDigit(IntArray values) {
        values.set(0, Integer.parseInt(new StringBuilder().append(values.get(0)).append(7).toString()));
    }

    @BeforeEach
    void turnBailoutOn() {
        set("tornado.recover.bailout", "true");
    }

    @Test
    void theJvmRunsOneTaskBetweenTheOthers() {
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("before", PlanFixture::increment, values)
                .task("digit", BailoutTest::appendDigit, values).task("after", PlanFixture::increment, values)
                .transferToHost(EVERY_EXECUTION, values));
        assertMentions(Outcome.of(plan::execute).err(), "warning", "g.digit", "BailoutTest.java:");
        assertHolds(values, 1008);
        assertEquals("", Outcome.of(plan::execute).err());
        assertHolds(values, 10098);
    }

    @Test
    void thePropertyIsReadForEachPlan() {
        set("tornado.recover.bailout", "false");
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("digit", BailoutTest::appendDigit, values));
        assertMentions(assertThrows(TornadoBailoutRuntimeException.class, plan::execute).getMessage(), "g.digit");
        assertHolds(values, 99);
    }

    @Test
    void aKernelContextTaskNeverRunsOnTheJvm() {
        TaskGraph asArgument = new TaskGraph("g").task("t", (context, v) -> appendDigit(v), STATIC_CONTEXT, values);
        TaskGraph asStatic = new TaskGraph("g").task("t", v -> {
            appendDigit(v);
            v.set(STATIC_CONTEXT.globalIdx, 1);
        }, values);
        assertThrows(TornadoBailoutRuntimeException.class, plan(asArgument)::execute);
        GridScheduler grid = new GridScheduler("g.t", Data.grid(8, 4));
        assertThrows(TornadoBailoutRuntimeException.class, plan(asStatic).withGridScheduler(grid)::execute);
        assertHolds(values, 99);
    }

    @Test
    void whatTheJvmThrowsComesOutUnchanged() {
        values.set(0, Integer.MAX_VALUE);
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("digit", BailoutTest::appendDigit, values));
        assertInstanceOf(NumberFormatException.class, Outcome.of(plan::execute).thrown());
        values.set(0, 1);
        plan.execute();
        assertHolds(values, 17);
    }

    @Test
    void aRowThatIsAlsoPassedAloneGivesTheJvmsAnswer() {
        int[][] rows = {{1}, {2}};
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("t", (all, row) -> {
            TransferTest.incrementRows(all);
            row[0] *= 2;
        }, rows, rows[1]).transferToHost(EVERY_EXECUTION, rows, rows[1]));
        assertMentions(Outcome.of(plan::execute).err(), "is also reached as");
        assertArrayEquals(new int[][] {{2}, {6}}, rows);
    }

    @Test
    void aTaskCannotCloseItsOwnPlan() {
        AutoCloseable[] self = new AutoCloseable[1];
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("t", v -> {
            appendDigit(v);
            try {
                self[0].close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, values));
        self[0] = plan;
        assertInstanceOf(TornadoRuntimeException.class, Outcome.of(plan::execute).thrown().getCause());
    }
}
