package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.Data;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** What a GridScheduler does to launches. */
class GridTest extends PlanFixture {
    private final IntArray sizes = ints(0, 0);

    static void recordSizes(KernelContext context, IntArray sizes) {
        if (context.globalIdx == 0) {
            sizes.set(0, context.globalGroupSizeX);
            sizes.set(1, context.localGroupSizeX);
        }
    }

    private TaskGraph recording(String name) {
        KernelContext context = new KernelContext();
        return new TaskGraph(name).transferToDevice(FIRST_EXECUTION, context)
                .task("t", GridTest::recordSizes, context, sizes).transferToHost(EVERY_EXECUTION, sizes);
    }

    @Test
    void gridsAreReadAtEachExecution() {
        TornadoExecutionPlan plan = plan(recording("g"));
        plan.execute();
        assertHolds(sizes, 1, 1);

        WorkerGrid grid = new WorkerGrid1D(600);
        plan.withGridScheduler(new GridScheduler("g.t", grid)).execute();
        assertHolds(sizes, 768, 256);
        grid.setGlobalWork(40, 1, 1);
        plan.execute();
        assertHolds(sizes, 40, 40);
        grid.setLocalWork(16, 1, 1);
        plan.execute();
        assertHolds(sizes, 48, 16);

        plan.withDefaultScheduler().execute();
        assertHolds(sizes, 1, 1);
    }

    @Test
    void eachGraphKeepsItsOwnScheduler() {
        TornadoExecutionPlan plan = plan(recording("a"), recording("b"));
        plan.withGraph(0).withGridScheduler(new GridScheduler("a.t", Data.grid(8, 4)));
        plan.withGraph(1).withGridScheduler(new GridScheduler("b.t", Data.grid(6, 2))).execute();
        assertHolds(sizes, 6, 2);
        plan.withGraph(0).execute();
        assertHolds(sizes, 8, 4);
    }

    @Test
    void aGraphKnowsWhetherItHasAGrid() {
        TaskGraph named = recording("a");
        TaskGraph other = recording("b");
        plan(named, other).withGridScheduler(new GridScheduler("a.t", Data.grid(8, 4)));
        assertTrue(named.isGridRegistered() && !other.isGridRegistered());
    }

    @Test
    void aGridDoesNotReplaceALoopBound() {
        IntArray from = Data.intArray(Data.N);
        IntArray to = new IntArray(Data.N);
        plan(copying("g", from, to).transferToHost(EVERY_EXECUTION, to))
                .withGridScheduler(new GridScheduler("g.copy", Data.grid(16, 8))).execute();
        assertHolds(to, from.toHeapArray());
    }

    @Test
    void aSchedulerThatNamesNoTaskIsRefused() {
        GridScheduler misspelt = new GridScheduler("g.typo", Data.grid(8, 4));
        TornadoExecutionPlan plan = plan(recording("g"));
        assertMentions(assertThrows(TornadoRuntimeException.class, () -> plan.withGridScheduler(misspelt)).getMessage(),
                "[g.typo]", "[g.t]");
    }

    @Test
    void aFaultOfASurplusThreadGivesTheSizes() {
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("t", (context, out) -> out[context.globalIdx] = 1,
                new KernelContext(), new int[10])).withGridScheduler(new GridScheduler("g.t", Data.grid(10, 8)));
        assertMentions(assertThrows(ArrayIndexOutOfBoundsException.class, plan::execute).getMessage(),
                "Index 10 out of bounds for length 10", "global size [10, 1, 1]", "local size [8, 1, 1]");
    }
}
