package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import java.util.stream.Stream;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import tornado.tests.harness.Needs;
import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Adjacent element-wise tasks are one launch, and nothing else shows it. */
class FusionTest extends PlanFixture {
    private static final String UNSTORED = "unstored intermediates";

    private final IntArray x = ints(1, 2, 3);
    private final IntArray first = new IntArray(3);
    private final IntArray second = new IntArray(3);
    private final IntArray y = new IntArray(3);
    private int factor = 10;
    private int count = 3;
    private int lastCount = 3;
    private TornadoExecutionResult result;
    private String remarks;

    private void scale() {
        for (@Parallel int i = 0; i < count; i++) {
            first.set(i, x.get(i) * factor);
        }
    }

    private void add() {
        for (@Parallel int i = 0; i < count; i++) {
            second.set(i, first.get(i) + x.get(i));
        }
    }

    private void negate() {
        for (@Parallel int i = 0; i < lastCount; i++) {
            y.set(i, -second.get(i));
        }
    }

    private static void reverse(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            to.set(i, from.get(from.getSize() - 1 - i));
        }
    }

    private TaskGraph capturingChain(int upload) {
        return new TaskGraph("g").transferToDevice(upload, x).task("scale", this::scale).task("add", this::add)
                .task("negate", this::negate).transferToHost(EVERY_EXECUTION, y);
    }

    /** Naming the intermediates keeps them on the device. */
    private TaskGraph chain(int upload) {
        return capturingChain(upload).transferToDevice(FIRST_EXECUTION, first, second);
    }

    /** Executes the plan. */
    private long launches(TornadoExecutionPlan plan) {
        Outcome outcome = Outcome.of(() -> result = plan.withThreadInfo().execute());
        assertNull(outcome.thrown());
        remarks = outcome.err();
        return outcome.out().lines().filter(line -> line.startsWith("Task info")).count();
    }

    private void assertFetches(IntArray array, int... expected) {
        assertNull(Outcome.of(() -> result.transferToHost(array)).thrown());
        assertHolds(array, expected);
    }

    @BeforeEach
    void askForRemarks() {
        set("tornado.fusion", "true");
        set("tornado.print.optimizations", "true");
    }

    @Test
    void aChainIsOneLaunchWhateverItsScalars() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        assertEquals(1, launches(plan));
        assertMentions(remarks, "task fusion", UNSTORED);
        assertHolds(y, -11, -22, -33);
        factor = 2;
        assertEquals(1, launches(plan));
        assertHolds(y, -3, -6, -9);
    }

    private static void total(IntArray terms, @Reduce IntArray sum) {
        for (@Parallel int i = 0; i < terms.getSize(); i++) {
            sum.set(0, sum.get(0) + terms.get(i));
        }
    }

    private static void totalFromSeven(IntArray terms, @Reduce IntArray sum) {
        sum.set(0, 7);
        total(terms, sum);
    }

    private static void subtract(IntArray sum, IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            to.set(i, from.get(i) - sum.get(0));
        }
    }

    private TaskGraph scaled(IntArray sum) {
        return new TaskGraph("g").transferToDevice(FIRST_EXECUTION, x, first, sum).task("scale", this::scale);
    }

    @Test
    void aReductionTakesItsTermsFromRegisters() {
        IntArray sum = ints(100);
        TornadoExecutionPlan plan = plan(scaled(sum).task("total", FusionTest::total, first, sum)
                .transferToHost(EVERY_EXECUTION, sum));
        assertEquals(2, launches(plan));
        assertMentions(remarks, "task fusion", UNSTORED);
        assertHolds(sum, 160);
        factor = 2;
        launches(plan);
        assertFetches(first, 2, 4, 6);
        assertFetches(sum, 112);
    }

    @Test
    void evenIfItSetsItsStartValue() {
        IntArray sum = ints(100);
        assertEquals(3, launches(plan(scaled(sum).task("total", FusionTest::totalFromSeven, first, sum)
                .transferToHost(EVERY_EXECUTION, sum))));
        assertMentions(remarks, "task fusion", UNSTORED);
        assertFetches(first, 10, 20, 30);
        assertFetches(sum, 67);
    }

    @Test
    void aTaskThatReadsTheTotalWaitsForIt() {
        IntArray sum = ints(0);
        assertEquals(3, launches(plan(scaled(sum).task("total", FusionTest::total, first, sum)
                .task("subtract", FusionTest::subtract, sum, x, y).transferToHost(EVERY_EXECUTION, y))));
        assertHolds(y, -59, -58, -57);
    }

    @Test
    void theOptionIsReadByEachPlan() {
        TornadoExecutionPlan fused = plan(chain(FIRST_EXECUTION));
        set("tornado.fusion", "false");
        assertEquals(3, launches(plan(chain(FIRST_EXECUTION))));
        assertEquals(1, launches(fused));
    }

    @Test
    void anUnstoredIntermediateCanStillBeFetched() {
        launches(plan(chain(FIRST_EXECUTION)));
        factor = 0;
        assertFetches(second, 11, 22, 33);
        assertFetches(first, 10, 20, 30);
    }

    @Test
    void evenAfterTheHostHasChangedItsSource() {
        assertEquals(1, launches(plan(chain(EVERY_EXECUTION))));
        x.init(0);
        assertFetches(first, 10, 20, 30);
    }

    @Test
    void evenAfterALaterTaskHasChangedItsSource() {
        assertEquals(2, launches(plan(chain(FIRST_EXECUTION).task("clobber", FusionTest::reverse, y, x))));
        assertFetches(first, 10, 20, 30);
    }

    @Test
    void aShorterExecutionKeepsTheRestOfAnIntermediate() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        launches(plan);
        count = 2;
        lastCount = 2;
        factor = 5;
        assertEquals(2, launches(plan), "one launch stores what the first execution did not");
        assertFetches(first, 5, 10, 30);
    }

    @Test
    void unequalCountsRunOneByOneUntilTheyAreEqualAgain() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        launches(plan);
        count = 1;
        factor = 0;
        launches(plan);
        assertHolds(y, -1, -22, -33);
        assertEquals(3, launches(plan));
        count = 3;
        assertEquals(1, launches(plan));
        assertHolds(y, -1, -2, -3);
    }

    @Test
    void aFaultIsThatOfTheFirstTaskThatHasOne() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        launches(plan);
        count = 4;
        lastCount = 4;
        Throwable fault = assertInstanceOf(IndexOutOfBoundsException.class, Outcome.of(plan::execute).thrown());
        assertEquals("scale", Stream.of(fault.getStackTrace())
                .filter(frame -> frame.getClassName().equals(getClass().getName())).findFirst().orElseThrow()
                .getMethodName());
        count = 3;
        lastCount = 3;
        assertEquals(1, launches(plan));
        assertFetches(second, 11, 22, 33);
    }

    @Test
    void aDownloadedIntermediateIsStored() {
        assertEquals(1, launches(plan(chain(FIRST_EXECUTION).transferToHost(EVERY_EXECUTION, first, second))));
        assertFalse(remarks.contains(UNSTORED), remarks);
        assertHolds(first, 10, 20, 30);
    }

    @Test
    void soIsACapturedOneThatNoTransferNames() {
        assertEquals(1, launches(plan(capturingChain(FIRST_EXECUTION))));
        assertHolds(first, 10, 20, 30);
    }

    @Test
    void aGraphThatIsCompiledLaterSeesAnIntermediate() {
        IntArray copy = new IntArray(3);
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION),
                copying("h", first, copy).transferToHost(EVERY_EXECUTION, copy));
        for (factor = 1; factor <= 2; factor++) {
            assertEquals(1, launches(plan.withGraph(0)));
            launches(plan.withGraph(1));
            assertHolds(copy, factor, 2 * factor, 3 * factor);
        }
    }

    @Test
    void aTaskOnTheJvmSeesAnIntermediate() {
        set("tornado.recover.bailout", "true");
        StringBuilder seen = new StringBuilder();
        assertEquals(1, launches(plan(chain(FIRST_EXECUTION).task("jvm", () -> seen.append(first.get(2))))));
        assertEquals("30", seen.toString());
    }

    @Test
    void aTaskThatReadsAnotherIterationsElementStartsANewKernel() {
        TaskGraph graph = new TaskGraph("g").task("scale", this::scale)
                .task("reverse", FusionTest::reverse, first, second).task("negate", this::negate)
                .transferToHost(EVERY_EXECUTION, y);
        assertEquals(2, launches(plan(graph)));
        assertHolds(y, -30, -20, -10);
    }

    @Test
    void anIntermediateOutlivesItsTasksKernels() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        launches(plan);
        plan.withCompilerFlags(plan.getDevice(0).getTornadoVMBackend(), Needs.idleFlags(plan.getDevice(0)));
        assertFetches(first, 10, 20, 30);
        assertEquals(1, launches(plan));
    }

    @Test
    void anIntermediateCanBeMapped() {
        IntArray window = new IntArray(2);
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION).task("use", PlanFixture::increment, window));
        launches(plan);
        assertNull(Outcome.of(() -> plan.mapOnDeviceMemoryRegion(window, first, 1, 0, 0)).thrown());
        assertFetches(window, 20, 30);
    }

    @Test
    void aProfileListsEveryTask() {
        assertEquals(1, launches(plan(chain(FIRST_EXECUTION)).withProfiler(ProfilerMode.SILENT)));
        assertMentions(result.getProfilerResult().getProfileLog(), "g.scale", "scale+add+negate", "g.add", "g.negate");
    }

    @Test
    void aTaskWithAGridIsLaunchedByItself() {
        TornadoExecutionPlan plan = plan(chain(FIRST_EXECUTION));
        assertEquals(2, launches(plan.withGridScheduler(new GridScheduler("g.negate", new WorkerGrid1D(3)))));
        assertHolds(y, -11, -22, -33);
    }
}
