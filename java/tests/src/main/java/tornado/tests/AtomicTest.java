package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.intArray;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/** {@code KernelContext.atomicAdd} and {@link AtomicInteger}. */
class AtomicTest {
    @Test
    void atomicAddOnEveryType() {
        int[] in = ints(4096);
        IntArray counts = intArray(4);
        LongArray longs = new LongArray(4);
        FloatArray floats = new FloatArray(4);
        DoubleArray doubles = new DoubleArray(4);
        kernel((c, values, i32, i64, f32, f64) -> {
            int value = values[c.globalIdx];
            c.atomicAdd(i32, value & 3, 1);
            c.atomicAdd(i64, value & 3, (long) value << 31);
            c.atomicAdd(f32, value & 3, value / 2f);
            c.atomicAdd(f64, value & 3, value * 0x1p-40 + 1);
        }, new KernelContext(), in, counts, longs, floats, doubles).on(grid(4096, 128)).expecting(() -> {
            for (int value : in) {
                int bin = value & 3;
                counts.set(bin, counts.get(bin) + 1);
                longs.set(bin, longs.get(bin) + ((long) value << 31));
                floats.set(bin, floats.get(bin) + value / 2f);
                doubles.set(bin, doubles.get(bin) + (value * 0x1p-40 + 1));
            }
        }).check();
    }

    @Test
    void histogramInLocalMemory() {
        int[] in = ints(1024);
        int[] bins = new int[16];
        kernel((c, values, histogram) -> {
            int[] local = c.allocateIntLocalArray(16);
            if (c.localIdx < 16) {
                local[c.localIdx] = 0;
            }
            c.localBarrier();
            c.atomicAdd(local, values[c.globalIdx] & 15, 1);
            c.localBarrier();
            if (c.localIdx < 16) {
                c.atomicAdd(histogram, c.localIdx, local[c.localIdx]);
            }
        }, new KernelContext(), in, bins).on(grid(1024, 256))
                .expecting(() -> Arrays.stream(in).forEach(value -> bins[value & 15]++)).check();
    }

    @Test
    void everyWayToAddAndSubtract() {
        kernel((in, up, down, total) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 0) {
                    up.incrementAndGet();
                    down.getAndDecrement();
                    total.addAndGet(in[i]);
                } else {
                    up.getAndIncrement();
                    down.decrementAndGet();
                    total.getAndAdd(-3 * i);
                }
            }
        }, ints(20011), new AtomicInteger(5), new AtomicInteger(), new AtomicInteger(-9)).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }

    @Test
    void ticketsAreUnique() {
        kernel((next, taken) -> {
            for (@Parallel int i = 0; i < taken.length; i++) {
                taken[next.getAndIncrement()]++;
            }
        }, new AtomicInteger(), new int[5003]).check();
    }

    @Test
    void compareAndSetLoop() {
        kernel((in, largest) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                int seen;
                do {
                    seen = largest.get();
                } while (seen < in[i] * i && !largest.compareAndSet(seen, in[i] * i));
            }
        }, ints(N), new AtomicInteger(Integer.MIN_VALUE)).check();
    }

    @Test
    void compareAndSetHasOneWinner() {
        kernel((flag, winners) -> {
            for (@Parallel int i = 0; i < 5003; i++) {
                if (flag.compareAndSet(0, 1)) {
                    winners.incrementAndGet();
                }
            }
        }, new AtomicInteger(), new AtomicInteger()).check();
    }

    @Test
    void madeBeforeTheLoopIsShared() {
        kernel((in, out) -> {
            AtomicInteger positives = new AtomicInteger(100);
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 0) {
                    positives.incrementAndGet();
                }
            }
            out[0] += positives.get();
        }, ints(N), new int[1]).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }

    @Test
    void madeInsideAnIterationIsPrivate() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                AtomicInteger own = new AtomicInteger(data[i]);
                own.compareAndSet(7, 70);
                data[i] = own.getAndAdd(i) + own.incrementAndGet() + own.getAndSet(2) + own.get();
            }
        }, ints(N)).check();
    }
}
