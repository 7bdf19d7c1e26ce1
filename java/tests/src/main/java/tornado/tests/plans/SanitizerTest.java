package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.Arrays;
import java.util.stream.IntStream;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import tornado.cuda.CudaKernel;
import tornado.cuda.CudaProgram;
import tornado.tests.harness.Lines;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Planted bugs, each with its correct twin, which runs afterwards in the same process. They need --sanitize. */
class SanitizerTest extends PlanFixture {
    private static final int N = 4096;
    private static final int GROUP = 64;

    private static final String MARKING = Lines.below(4);

    private static void mark(IntArray data, IntArray bins) {
        for (@Parallel int i = 0; i < data.getSize(); i++) {
            bins.set(data.get(i), i + 1);
        }
    }

    private static void pairUp(IntArray data, IntArray out, int shift) {
        for (@Parallel int i = 0; i < data.getSize(); i++) {
            out.set(data.get(i) >> shift, i);
        }
    }

    private static void scatterAndSum(IntArray places, IntArray out, @Reduce IntArray sum) {
        for (@Parallel int i = 0; i < places.getSize(); i++) {
            out.set(places.get(i), i);
            sum.set(0, sum.get(0) + i);
        }
    }

    private static final String TILE_WRITE = Lines.below(5);
    private static final String TILE_READ = Lines.below(8);

    private static void reverse(KernelContext context, float[] values, boolean waits) {
        float[] tile = context.allocateFloatLocalArray(GROUP);
        tile[context.localIdx] = values[context.globalIdx];
        if (waits) {
            context.localBarrier();
        }
        values[context.globalIdx] = tile[GROUP - 1 - context.localIdx];
    }

    private static void fillPart(KernelContext context, float[] values, int filled) {
        float[] tile = context.allocateFloatLocalArray(GROUP);
        if (context.localIdx < filled) {
            tile[context.localIdx] = 1;
        }
        context.localBarrier();
        values[context.globalIdx] = tile[context.localIdx ^ 1];
    }

    private static final String BARRIER = Lines.below(4);

    private static void someWait(KernelContext context, float[] values, int waiting) {
        if (context.localIdx < waiting) {
            context.localBarrier();
        }
        values[context.globalIdx] = 1;
    }

    private static void someSum(KernelContext context, float[] values, int summing) {
        float sum = 0;
        if (context.localIdx < summing) {
            sum = context.simdSum(values[context.globalIdx]);
        }
        values[context.globalIdx] = sum;
    }

    private static void readNeighbour(KernelContext context, float[] values, int distance) {
        values[context.globalIdx] = context.globalIdx;
        context.globalBarrier();
        float other = values[context.globalIdx ^ distance];
        context.globalBarrier();
        values[context.globalIdx] = other;
    }

    private static IntArray counting() {
        return ints(IntStream.range(0, N).toArray());
    }

    private static GridScheduler grid(int global) {
        WorkerGrid grid = new WorkerGrid1D(global);
        grid.setLocalWork(GROUP, 1, 1);
        return new GridScheduler("g.t", grid);
    }

    private static void assertFinds(TornadoExecutionPlan plan, String... parts) {
        assertMentions(assertThrowsExactly(TornadoRuntimeException.class, plan::execute).getMessage(), parts);
    }

    private <T> TornadoExecutionPlan inGroups(Task3<KernelContext, float[], T> kernel, float[] values, T argument) {
        TaskGraph graph = new TaskGraph("g").task("t", kernel, new KernelContext(), values, argument);
        return plan(graph.transferToHost(EVERY_EXECUTION, values)).withGridScheduler(grid(2 * GROUP));
    }

    private <T> TornadoExecutionPlan inGroups(Task3<KernelContext, float[], T> kernel, T argument) {
        return inGroups(kernel, new float[2 * GROUP], argument);
    }

    @BeforeEach
    void needTheSanitizer() {
        assumeTrue(Boolean.getBoolean("tornado.sanitize"), "the sanitizer is off");
        // A finding is no reason to run on the JVM, even where that is allowed.
        set("tornado.recover.bailout", "true");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWrongParallelLoopFailsUntilItsDataIsFree(boolean asCudaGraph) {
        IntArray data = counting();
        IntArray bins = new IntArray(N);
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, data, bins)
                .task("t", SanitizerTest::mark, data, bins).transferToHost(EVERY_EXECUTION, bins));
        if (asCudaGraph) {
            plan.withCUDAGraph().execute();
        }
        data.set(4000, 17);
        assertFinds(plan, "[global-race]", "race on bins[17]", "written at " + MARKING, "by thread (17,0,0)");

        data.set(4000, 4000);
        bins.init(0);
        plan.execute();
        assertEquals(N, IntStream.range(0, N).filter(i -> bins.get(i) == i + 1).count());
    }

    @Test
    void neighbouringIterationsAreNotHiddenInOneThread() {
        IntArray out = new IntArray(N);
        assertFinds(plan(new TaskGraph("g").task("t", SanitizerTest::pairUp, counting(), out, 1)), "race on out[0]");
        plan(new TaskGraph("g").task("t", SanitizerTest::pairUp, counting(), out, 0)).execute();
    }

    @Test
    void aSmallGridHidesNoRace() {
        IntArray data = counting();
        data.set(5 + GROUP, 5);
        TaskGraph graph = new TaskGraph("g").task("t", SanitizerTest::mark, data, new IntArray(N));
        assertFinds(plan(graph).withGridScheduler(grid(GROUP)), "race on bins[5]");
    }

    @Test
    void aReductionHidesNoRace() {
        IntArray places = counting();
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(EVERY_EXECUTION, places).task("t",
                SanitizerTest::scatterAndSum, places, new IntArray(N), new IntArray(1)));
        plan.execute();
        places.set(5 + 256, 5);
        assertFinds(plan, "race on out[5]");
    }

    @Test
    void aLocalArrayNeedsABarrier() {
        assertFinds(inGroups(SanitizerTest::reverse, false), "[shared-race]", "race on tile[32]",
                "written at " + TILE_WRITE + " by thread (32,0,0)", "read at " + TILE_READ + " by thread (31,0,0)");
        float[] values = new float[2 * GROUP];
        values[0] = 1;
        inGroups(SanitizerTest::reverse, values, true).execute();
        assertEquals(1, values[GROUP - 1]);
    }

    @Test
    void aBarrierDoesNotOrderGroups() {
        assertFinds(inGroups(SanitizerTest::readNeighbour, GROUP), "[global-race]", "block (0,0,0)", "block (1,0,0)");
        inGroups(SanitizerTest::readNeighbour, GROUP / 2).execute();
    }

    @Test
    void theZerosOfALocalArrayCountAsNeverWritten() {
        assertFinds(inGroups(SanitizerTest::fillPart, 60), "[unwritten-shared]", "reads tile[61]", "thread (60,0,0)");
        inGroups(SanitizerTest::fillPart, GROUP).execute();
    }

    @Test
    void aKernelMayRelyOnThoseZerosIfItSaysSo() {
        set("tornado.sanitize.checks", "no-unwritten-shared");
        float[] values = new float[2 * GROUP];
        inGroups(SanitizerTest::fillPart, values, 1).execute();
        float[] expected = new float[2 * GROUP];
        expected[1] = 1;
        expected[GROUP + 1] = 1;
        assertArrayEquals(expected, values);
    }

    @Test
    void everyThreadMustReachABarrier() {
        assertFinds(inGroups(SanitizerTest::someWait, 40), "[barrier]", "reached at " + BARRIER,
                "thread (40,0,0) of block (0,0,0) has ended");
        inGroups(SanitizerTest::someWait, GROUP).execute();
    }

    @Test
    void aSimdOperationOfSomeLanesIsNoFinding() {
        float[] values = new float[2 * GROUP];
        Arrays.fill(values, 1);
        inGroups(SanitizerTest::someSum, values, 40).execute();
        assertEquals(8, values[39]);
    }

    @Test
    void concurrentTasksRaceIfOneHidesItsWrites() {
        Needs.nvrtc();
        CudaKernel bump = CudaProgram.fromSource("extern \"C\" __global__ void bump(int* x) { x[threadIdx.x]++; }")
                .compile().kernel("bump").withGrid(1, 1, 1).withBlock(GROUP, 1, 1);
        IntArray from = counting();
        TaskGraph lying = copying("g", from, new IntArray(N)).addTask(bump.task("bump", CudaKernel.readOnly(from)));
        assertFinds(plan(lying).withIntraPlanConcurrency(), "[stream-race]", "written by kernel bump at program.cu:1",
                "PlanFixture.java:");
        plan(copying("g", from, new IntArray(N)).addTask(bump.task("bump", from))).withIntraPlanConcurrency().execute();
    }

    @Test
    void whatJavaWouldThrowIsThrownAsBefore() {
        assertThrows(ArrayIndexOutOfBoundsException.class,
                inGroups(SanitizerTest::reverse, new float[GROUP + 3], true)::execute);
    }

    @Test
    void anUnknownCheckIsNamed() {
        set("tornado.sanitize.checks", "racy");
        assertFinds(inGroups(SanitizerTest::someWait, GROUP), "tornado.sanitize.checks has 'racy'");
    }
}
