package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** CUDA graphs, streams, and staged and page-locked transfers change no result. */
class LaunchModeTest extends PlanFixture {
    private static final List<UnaryOperator<TornadoExecutionPlan>> MODES = List.of(TornadoExecutionPlan::withCUDAGraph,
            TornadoExecutionPlan::withIntraPlanConcurrency,
            plan -> plan.withCUDAGraph().withIntraPlanConcurrency().withStagedTransfers());

    static final class Step {
        private IntArray source;
        private int amount;
    }

    static void addStep(Step step, int[] to) {
        for (@Parallel int i = 0; i < to.length; i++) {
            to[i] = step.source.get(i) + step.amount;
        }
    }

    static void mark(KernelContext context, IntArray marks) {
        marks.set(context.globalIdx, marks.get(context.globalIdx) + 1);
    }

    static void sum(IntArray values, @Reduce IntArray total) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            total.set(0, total.get(0) + values.get(i));
        }
    }

    static void incrementSome(IntArray count, IntArray values) {
        int bound = count.get(0);
        System.out.println("up to " + bound);
        for (@Parallel int i = 0; i < bound; i++) {
            values.set(i, values.get(i) + 1);
        }
    }

    static void scatter(IntArray places, IntArray to) {
        for (@Parallel int i = 0; i < places.getSize(); i++) {
            to.set(places.get(i), 1);
        }
    }

    private static void inEachMode(Consumer<UnaryOperator<TornadoExecutionPlan>> test) {
        MODES.forEach(test);
    }

    @Test
    void aScalarAndAnArrayMayChangeBetweenRuns() {
        inEachMode(mode -> {
            Step step = new Step();
            step.source = ints(1, 2);
            int[] to = new int[2];
            TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, step)
                    .task("t", LaunchModeTest::addStep, step, to).transferToHost(EVERY_EXECUTION, to));
            plan.execute();
            mode.apply(plan).execute();
            assertArrayEquals(new int[] {1, 2}, to);
            step.amount = 10;
            plan.execute();
            assertArrayEquals(new int[] {11, 12}, to);
            step.source = ints(3, 4);
            plan.execute();
            assertArrayEquals(new int[] {13, 14}, to);
            step.source.set(0, 5);
            plan.freeDeviceMemory().execute();
            assertArrayEquals(new int[] {15, 14}, to);
        });
    }

    @Test
    void aGridMayChangeBetweenRuns() {
        inEachMode(mode -> {
            IntArray marks = new IntArray(6);
            WorkerGrid1D grid = new WorkerGrid1D(2);
            grid.setLocalWork(2, 1, 1);
            TornadoExecutionPlan plan = mode.apply(plan(new TaskGraph("g")
                    .task("t", LaunchModeTest::mark, new KernelContext(), marks)
                    .transferToHost(EVERY_EXECUTION, marks))).withGridScheduler(new GridScheduler("g.t", grid));
            for (int threads : new int[] {2, 6, 4}) {
                grid.setGlobalWork(threads, 1, 1);
                plan.execute();
            }
            assertHolds(marks, 3, 3, 2, 2, 1, 1);
        });
    }

    @Test
    void theHostReadsAndPrintsBetweenLaunches() {
        inEachMode(mode -> {
            IntArray count = ints(0);
            IntArray values = new IntArray(3);
            IntArray total = ints(100);
            TornadoExecutionPlan plan = mode.apply(plan(new TaskGraph("g").task("count", PlanFixture::increment, count)
                    .task("some", LaunchModeTest::incrementSome, count, values)
                    .task("sum", LaunchModeTest::sum, values, total).transferToHost(EVERY_EXECUTION, values, total)));
            ByteArrayOutputStream printed = new ByteArrayOutputStream();
            PrintStream out = System.out;
            System.setOut(new PrintStream(printed));
            try {
                IntStream.range(0, 3).forEach(run -> plan.execute());
            } finally {
                System.setOut(out);
            }
            assertHolds(values, 3, 2, 1);
            assertHolds(total, 106);
            assertEquals("up to 1\nup to 2\nup to 3\n", printed.toString());
        });
    }

    @Test
    void ofTwoIndependentFaultsTheFirstIsThrown() {
        inEachMode(mode -> {
            IntArray early = ints(0, 1);
            IntArray late = ints(1, 0, 1);
            IntArray to = new IntArray(2);
            TornadoExecutionPlan plan = mode.apply(plan(new TaskGraph("g")
                    .transferToDevice(EVERY_EXECUTION, early, late)
                    .task("early", LaunchModeTest::scatter, early, new IntArray(2))
                    .task("late", LaunchModeTest::scatter, late, to).transferToHost(EVERY_EXECUTION, to)));
            plan.execute();
            early.set(1, 77);
            late.set(0, 88);
            assertMentions(assertThrows(IndexOutOfBoundsException.class, plan::execute).getMessage(), "77");
            early.set(1, 1);
            assertMentions(assertThrows(IndexOutOfBoundsException.class, plan::execute).getMessage(), "88");
            late.set(0, 0);
            to.clear();
            plan.execute();
            assertHolds(to, 1, 1);
        });
    }

    @Test
    void plansShareAnArrayThatIsLargeEnoughToBePageLocked() throws Exception {
        IntArray values = new IntArray(20_000);
        TaskGraph graph = new TaskGraph("g").transferToDevice(EVERY_EXECUTION, values)
                .task("t", PlanFixture::increment, values).transferToHost(EVERY_EXECUTION, values);
        TornadoExecutionPlan first = plan(graph);
        TornadoExecutionPlan second = plan(graph).withStagedTransfers();
        first.execute();
        second.execute();
        first.close();
        second.execute();
        second.close();
        first.execute();
        assertArrayEquals(IntStream.generate(() -> 4).limit(20_000).toArray(), values.toHeapArray());
    }
}
