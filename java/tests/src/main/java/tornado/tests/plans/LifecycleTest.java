package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoExecutionResult;
import uk.ac.manchester.tornado.api.common.TaskPackage;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoTaskRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Building, warming up, sharing and closing plans. */
class LifecycleTest extends PlanFixture {
    private static TaskGraph counting(String name, IntArray count) {
        return new TaskGraph(name).task("count", PlanFixture::increment, count).transferToHost(EVERY_EXECUTION, count);
    }

    @Test
    void aSelectionLastsUntilTheNext() {
        IntArray a = ints(0);
        IntArray b = ints(0);
        TornadoExecutionPlan plan = plan(counting("a", a), counting("b", b));
        plan.withGraph(1).execute();
        plan.execute();
        plan.withAllGraphs().execute();
        assertHolds(a, 1);
        assertHolds(b, 3);
        assertThrows(TornadoRuntimeException.class, () -> plan.withGraph(2));
    }

    @Test
    void warmingUpExecutesAndPrecompilingDoesNot() throws InterruptedException {
        IntArray count = ints(0);
        TornadoExecutionPlan plan = plan(counting("g", count)).withPreCompilation();
        assertHolds(count, 0);
        plan.withWarmUpIterations(3).withWarmUpTime(0);
        assertHolds(count, 4);
    }

    @Test
    void theTraceHasTheLatestCallOnEachSubject() {
        TornadoExecutionPlan plan = plan(counting("a", ints(0)), counting("b", ints(0)));
        assertEquals("Root", plan.getTraceExecutionPlan());
        plan.withGraph(0).withMemoryLimit("1GB").withBatch("1MB").withoutMemoryLimit().withGraph(1);
        assertEquals("Root\n -> withoutMemoryLimit()\n -> withBatch(1MB)\n -> withGraph(1)",
                Outcome.of(plan::printTraceExecutionPlan).out().strip());
    }

    @Test
    void theOptionsOfAGpuChangeNoResult() {
        IntArray count = ints(0);
        plan(counting("a", count).withCUDAStreams(), counting("b", count)).withWarmUpIterations(1).withCUDAGraph()
                .withWarmUpIterations(3).withIntraPlanConcurrency().withStagedTransfers().withConcurrentDevices()
                .withWarmUpIterations(3).withoutIntraPlanConcurrency().withoutStagedTransfers().execute();
        assertHolds(count, 16);
    }

    @Test
    void aSnapshotIgnoresLaterTasks() throws TornadoExecutionPlanException {
        IntArray count = ints(0);
        TaskGraph graph = counting("g", count);
        ImmutableTaskGraph snapshot = graph.snapshot();
        graph.addTask(TaskPackage.createPackage("again", PlanFixture::increment, count));
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(snapshot)) {
            plan.execute();
        }
        assertHolds(count, 1);
        plan(graph).execute();
        assertHolds(count, 3);
    }

    @Test
    void aClosedPlanStartsAfresh() throws TornadoExecutionPlanException {
        IntArray count = ints(0);
        TornadoExecutionPlan plan = plan(counting("g", count));
        TornadoExecutionResult result = plan.execute();
        plan.withThreadInfo().close();
        assertEquals(0, plan.getCurrentDeviceMemoryUsage());
        assertThrows(TornadoRuntimeException.class, () -> result.transferToHost(count));
        count.set(0, 10);
        assertMentions(Outcome.of(plan::execute).out(), "Task info: g.count");
        assertHolds(count, 11);
    }

    @Test
    void aClosedPlanLetsGoOfItsArrays() throws TornadoExecutionPlanException {
        WeakReference<IntArray> array = runAndClose();
        System.gc();
        assertNull(array.get());
    }

    private static WeakReference<IntArray> runAndClose() throws TornadoExecutionPlanException {
        IntArray count = ints(0);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(counting("g", count).snapshot())) {
            plan.execute();
        }
        return new WeakReference<>(count);
    }

    @Test
    void virtualThreadsRunSharedAndOwnPlans() throws Exception {
        IntArray shared = ints(0);
        TornadoExecutionPlan sharedPlan = plan(counting("shared", shared));
        List<Future<IntArray>> results = new ArrayList<>();
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 4; i++) {
                results.add(threads.submit(() -> {
                    IntArray own = ints(0);
                    TornadoExecutionPlan ownPlan = plan(counting("own", own));
                    for (int run = 0; run < 25; run++) {
                        ownPlan.execute();
                        Thread.yield();
                        sharedPlan.execute();
                    }
                    return own;
                }));
            }
        }
        for (Future<IntArray> own : results) {
            assertHolds(own.get(), 25);
        }
        assertHolds(shared, 100);
    }

    /** Another thread that touched this class during its initialiser would wait for ever. */
    static final class RunsWhileInitialising {
        static int step = 5;
        static final IntArray RESULT = ints(0);

        static {
            TaskGraph graph = new TaskGraph("g").task("store", RunsWhileInitialising::store, RESULT);
            try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                plan.execute().transferToHost(RESULT);
            } catch (TornadoExecutionPlanException e) {
                throw new IllegalStateException(e);
            }
        }

        static void store(IntArray result) {
            result.set(0, step);
        }
    }

    @Test
    void aPlanRunsInAStaticInitialiser() {
        assertHolds(RunsWhileInitialising.RESULT, 5);
    }

    @Test
    void mistakesInAGraphAreReportedAtOnce() {
        TaskGraph graph = counting("g", ints(0));
        assertThrows(TornadoTaskRuntimeException.class, () -> graph.task("count", PlanFixture::increment, ints(0)));
        assertThrows(TornadoRuntimeException.class, () -> graph.transferToDevice(EVERY_EXECUTION, ints(0), null));
        assertThrows(TornadoRuntimeException.class, () -> graph.transferToDevice(7, ints(0)));
        assertThrows(TornadoRuntimeException.class, () -> graph.transferToHost(EVERY_EXECUTION, 5));
    }

    @Test
    void aClosedArenaIsAnException() throws Exception {
        // By reflection, since naming these classes needs --enable-preview on JDK 21.
        Class<?> arenas = Class.forName("java.lang.foreign.Arena");
        AutoCloseable arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null);
        Object segment = arenas.getMethod("allocate", long.class, long.class).invoke(arena, 64, 16);
        Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
        IntArray count = (IntArray) IntArray.class.getMethod("fromSegmentShallow", segments).invoke(null, segment);
        TornadoExecutionPlan plan = plan(counting("g", count).transferToDevice(EVERY_EXECUTION, count));
        plan.execute();
        assertEquals(1, count.get(0));
        arena.close();
        assertMentions(assertThrows(IllegalStateException.class, plan::execute).getMessage(), "arena", "closed");
    }
}
