package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.UNDER_DEMAND;

import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

import com.sun.management.ThreadMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import tornado.tests.harness.Data;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.DataRange;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.exceptions.TornadoMemoryException;
import uk.ac.manchester.tornado.api.exceptions.TornadoOutOfMemoryException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** How much device memory a plan takes, how it shares buffers, and when it gives them back. */
class MemoryTest extends PlanFixture {
    private static final int STEP = 1 << 24;

    private final IntArray source = ints(1, 2, 3, 4, 5, 6);

    private static TaskGraph incrementing(String name, IntArray values) {
        return new TaskGraph(name).task("t", PlanFixture::increment, values);
    }

    private TornadoExecutionPlan producerAndConsumer(IntArray part) {
        return plan(incrementing("a", source).persistOnDevice(source),
                incrementing("b", part).transferToDevice(UNDER_DEMAND, part).transferToHost(EVERY_EXECUTION, part));
    }

    @Test
    void aLimitStopsAGraphBeforeItStarts() {
        IntArray large = new IntArray(1000);
        TornadoExecutionPlan plan = plan(incrementing("a", source).persistOnDevice(source),
                incrementing("b", source).task("big", PlanFixture::increment, large)).withMemoryLimit("1KB");
        plan.withGraph(0).execute();
        assertMentions(assertThrows(TornadoMemoryException.class, plan.withGraph(1)::execute).getMessage(),
                "'values' of the task b.big", "4056 bytes", "limit of 1000");
        assertEquals(source.getNumBytesOfSegmentWithHeader(), plan.getCurrentDeviceMemoryUsage());

        plan.withoutMemoryLimit().execute().transferToHost(source);
        assertHolds(source, 3, 4, 5, 6, 7, 8);
        assertMentions(assertThrows(TornadoMemoryException.class, plan.withMemoryLimit("4KB")::execute).getMessage(),
                "graph b");
    }

    @Test
    void plansShareTheDevicesCap() throws Exception {
        // Far above what the plans of other tests may still hold.
        set("tornado.device.memory", "24MB");
        TornadoExecutionPlan one = plan(new TaskGraph("a").task("t", MemoryTest::markSparsely, new IntArray(4 << 20)));
        TornadoExecutionPlan next = plan(new TaskGraph("b").task("t", MemoryTest::markSparsely, new IntArray(4 << 20)));
        one.execute();
        assertMentions(assertThrows(TornadoOutOfMemoryException.class, next::execute).getMessage(),
                "'values' of the task b.t", "tornado.device.memory allows 25165824");
        one.close();
        next.execute();
        assertEquals(TornadoNativeArray.ARRAY_HEADER + (16 << 20), next.getCurrentDeviceMemoryUsage());
    }

    @Test
    void withoutReuseOnlyResultsStayOnTheDevice() {
        set("tornado.reuse.device.buffers", "False");
        IntArray kept = new IntArray(8);
        TornadoExecutionPlan plan = plan(
                copying("g", source, kept).transferToDevice(FIRST_EXECUTION, source).persistOnDevice(kept));
        plan.execute();
        assertEquals(kept.getNumBytesOfSegmentWithHeader(), plan.getCurrentDeviceMemoryUsage());
        source.set(0, 9);
        plan.execute().transferToHost(kept);
        assertHolds(kept, 9, 2, 3, 4, 5, 6, 0, 0);
    }

    @Test
    void aMappingAtAnOffsetCopiesOnce() {
        IntArray part = ints(0, 0);
        TornadoExecutionPlan plan = producerAndConsumer(part);
        plan.withGraph(0).execute();
        plan.mapOnDeviceMemoryRegion(part, source, 3, 0, 1);
        plan.withAllGraphs().execute().transferToHost(source);
        assertHolds(part, 6, 7);
        assertHolds(source, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void aMappingAtTheStartSharesTheBuffer() {
        IntArray part = ints(0, 0);
        TornadoExecutionPlan plan = producerAndConsumer(part);
        plan.mapOnDeviceMemoryRegion(part, source, 0, 0, 1);
        plan.execute();
        assertHolds(part, 3, 4);
        plan.execute().transferToHost(source);
        assertHolds(part, 5, 6);
        assertHolds(source, 5, 6, 5, 6, 7, 8);
        assertEquals(source.getNumBytesOfSegmentWithHeader(), plan.getCurrentDeviceMemoryUsage());

        plan.mapOnDeviceMemoryRegion(part, source, 4, 0, 1);
        plan.withGraph(1).execute().transferToHost(source);
        assertHolds(part, 8, 9);
        assertHolds(source, 5, 6, 5, 6, 7, 8);
    }

    @Test
    void aBadMappingIsRefused() {
        IntArray part = ints(0, 0);
        TornadoExecutionPlan plan = producerAndConsumer(part);
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(part, source, 5, 0, 1), "has 8 bytes", "from byte 20");
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(part, source, -1, 0, 1), "from element -1");
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(part, source, 0, 1, 1), "graph b does not use the source");
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(part, source, 0, 0, 2), "no graph 2");
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(new long[1], source, 0, 0, 1), "long[]", "IntArray");
        assertRefused(() -> plan.mapOnDeviceMemoryRegion(null, source, 0, 0, 1), "destination", "null");

        TornadoExecutionPlan both = plan(copying("g", part, source));
        both.mapOnDeviceMemoryRegion(part, source, 0, 0, 0);
        assertRefused(both::execute, "'from' and 'to' of the task g.copy are mapped to one buffer");
    }

    private static void assertRefused(Runnable call, String... parts) {
        assertMentions(assertThrows(TornadoRuntimeException.class, call::run).getMessage(), parts);
    }

    /** Its task leads back to its plan. */
    static final class Owner {
        final int[] cell = {0};
        int step = 1;
        final TornadoExecutionPlan plan = new TornadoExecutionPlan(
                new TaskGraph("g").task("t", this::advance).transferToHost(EVERY_EXECUTION, cell).snapshot());

        void advance() {
            cell[0] += step;
        }
    }

    @Test
    void aPlanThatIsNeverClosedIsCleanedUp() throws InterruptedException {
        Owner owner = new Owner();
        owner.plan.execute();
        System.gc();
        owner.plan.execute();
        assertEquals(2, owner.cell[0]);
        // The native plan holds this until it is destroyed.
        WeakReference<int[]> cell = new WeakReference<>(owner.cell);
        owner = null;
        for (int attempt = 0; attempt < 200 && cell.get() != null; attempt++) {
            System.gc();
            Thread.sleep(20);
        }
        assertNull(cell.get());
    }

    @Test
    void repeatedExecutionsAllocateNoJavaObjects() {
        TornadoExecutionPlan plan = plan(incrementing("a", source), incrementing("b", source));
        GridScheduler grids = new GridScheduler("b.t", Data.grid(8, 4));
        Needs.module("jdk.management");
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = -1;
        for (int round = 0; round < 3 && bytes != 0; round++) {
            bytes = -threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100; i++) {
                plan.withGraph(i % 2).withGridScheduler(grids).execute();
            }
            bytes += threads.getCurrentThreadAllocatedBytes();
        }
        assertEquals(0, bytes);
    }

    private static void markSparsely(IntArray values) {
        for (@Parallel int i = values.getSize() - 1; i >= 0; i -= STEP) {
            values.set(i, values.get(i) + i);
        }
    }

    /** The file has no blocks, and the CPU device touches only the pages that the kernel does. */
    @Test
    void anArrayMayExceedTwoGibibytes(@TempDir Path folder) throws Exception {
        TornadoDevice device = TornadoExecutionPlan.DEFAULT_DEVICE;
        assumeTrue(!device.getDeviceName().contains("simulat") && device.getMaxGlobalMemory() > 6L << 30);
        int length = 33 * STEP;
        long bytes = TornadoNativeArray.ARRAY_HEADER + 4L * length;
        // By reflection, since naming these classes needs --enable-preview on JDK 21.
        Class<?> arenas = Class.forName("java.lang.foreign.Arena");
        try (RandomAccessFile file = new RandomAccessFile(folder.resolve("large").toFile(), "rw");
                AutoCloseable arena = (AutoCloseable) arenas.getMethod("ofShared").invoke(null)) {
            file.setLength(bytes);
            Object segment = FileChannel.class.getMethod("map", FileChannel.MapMode.class, long.class, long.class,
                    arenas).invoke(file.getChannel(), FileChannel.MapMode.PRIVATE, 0, bytes, arena);
            IntArray values = (IntArray) IntArray.class
                    .getMethod("fromSegmentShallow", Class.forName("java.lang.foreign.MemorySegment"))
                    .invoke(null, segment);
            TaskGraph graph = new TaskGraph("g").transferToDevice(EVERY_EXECUTION, values)
                    .task("t", MemoryTest::markSparsely, values).transferToHost(EVERY_EXECUTION, values);
            try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                plan.execute().transferToHost(new DataRange(values).withOffset(length - 1));
                assertEquals(bytes, plan.getCurrentDeviceMemoryUsage());
                plan.freeDeviceMemory().withBatch("300MB").execute();
            }
            for (int i = length - 1; i >= 0; i -= STEP) {
                assertEquals(2 * i, values.get(i));
            }
        }
    }
}
