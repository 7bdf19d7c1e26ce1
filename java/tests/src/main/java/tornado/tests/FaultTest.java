package tornado.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.longs;
import static tornado.tests.harness.Data.range;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import tornado.tests.harness.KernelRun;
import tornado.tests.harness.Lines;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.vectors.Float4;
import uk.ac.manchester.tornado.api.types.vectors.Int2;

/** What throws on the JVM throws from {@code execute()}: the same class and message, from the same line. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FaultTest {
    private static final int[] TABLE = {1, 2, 3};

    private static void gather(int[] indices, float[] in, float[] out) {
        for (@Parallel int i = 0; i < indices.length; i++) {
            out[i] = in[indices[i]];
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, N, 1 << 30, Integer.MIN_VALUE, Integer.MAX_VALUE})
    void badIndexThenGoodInput(int index) {
        int[] indices = range(N);
        kernel(FaultTest::gather, indices, floats(N), new float[N]).withPlan(plan -> {
            indices[200] = index;
            plan.checkFault();
            indices[200] = 0;
            plan.check();
        });
    }

    @Test
    void earliestIterationIsReported() {
        int[] indices = range(20011);
        Arrays.setAll(indices, i -> i > 700 && i % 13 == 0 ? -i : 0);
        kernel(FaultTest::gather, indices, floats(1), new float[indices.length]).checkFault();
    }

    @Test
    void earliestIterationWinsOverEarliestLine() {
        kernel((in, out) -> {
            for (@Parallel int y = 0; y < 40; y++) {
                for (@Parallel int x = 0; x < 40; x++) {
                    int value = in[y == 6 && x == 1 ? -1 : x];
                    out[y * 40 + x] = value / (y == 5 && x == 38 ? 0 : 1);
                }
            }
        }, ints(40), new int[1600]).checkFault();
    }

    @Test
    void storeOnePastTheEnd() {
        kernel(out -> {
            for (@Parallel int i = 0; i <= out.length; i++) {
                out[i] = i;
            }
        }, new int[N]).checkFault();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void offHeapArray(int offset) {
        kernel((in, out, shift) -> {
            for (@Parallel int i = 0; i < in.getSize(); i++) {
                out.set(i, in.get(i + shift));
            }
        }, floatArray(N), new FloatArray(N), offset).checkFault();
    }

    @Test
    void indexThatOverflows() {
        kernel((out, stride) -> {
            for (@Parallel int i = 0; i < 5; i++) {
                out[i * stride] = 1;
            }
        }, new int[N], 1 << 30).checkFault();
    }

    @Test
    void loadWhoseValueIsUnused() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = in[i] * 0 + 1;
            }
        }, ints(N - 1), new int[N]).checkFault();
    }

    @Test
    void guardedAccessDoesNotFault() {
        kernel((in, out, zero) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = i > 0 && i <= in.length ? in[i - 1] : -1;
                for (int k = 0; k < zero; k++) {
                    out[i] += in[-5] + i / zero;
                }
            }
        }, ints(40), new int[N], 0).check();
    }

    @Test
    void vectorCollection() {
        kernel(v -> {
            for (@Parallel int i = 0; i <= v.getLength(); i++) {
                v.set(i, new Float4(i, 1, 2, 3));
            }
        }, new VectorFloat4(9)).checkFault();
    }

    @Test
    void privateArray() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                int[] counts = new int[4];
                counts[data[i] % 4]++;
                data[i] = counts[0];
            }
        }, ints(N)).checkFault();
    }

    @Test
    void staticTable() {
        kernel(out -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = TABLE[i / 100];
            }
        }, new int[N]).checkFault();
    }

    @Test
    void shortRowOfATwoDimensionalArray() {
        kernel(rows -> {
            for (@Parallel int y = 0; y < rows.length; y++) {
                rows[y][3] = y;
            }
        }, new int[][] {new int[4], new int[3], new int[9]}).checkFault();
    }

    @Test
    void searchThatRunsOffItsArray() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int at = i;
                while (in[at] != 12345) {
                    at++;
                }
                out[i] = at;
            }
        }, ints(N), new int[N]).checkFault();
    }

    @Test
    void zeroDivisor() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = 1000 / data[i];
            }
        }, range(N)).checkFault();
        kernel((data, divisor) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] %= divisor;
            }
        }, longs(N), 0L).checkFault();
    }

    @Test
    void faultsBeforeAndAfterTheLoop() {
        int[] divisors = {0, 1};
        kernel((by, out) -> {
            int first = 100 / by[0];
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = first;
            }
            out[0] /= by[1];
        }, divisors, new int[N]).withPlan(plan -> {
            plan.checkFault();
            Arrays.setAll(divisors, i -> 1 - i);
            plan.checkFault();
            Arrays.fill(divisors, 2);
            plan.check();
        });
    }

    @Test
    void negativeArraySize() {
        kernel((out, size) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int[] scratch = new int[size];
                out[i] = scratch.length;
            }
        }, new int[N], -3).checkFault();
    }

    @Test
    void arraycopyOutOfRange() {
        Throwable thrown = thrownBy(kernel((in, out) -> {
            for (@Parallel int i = 0; i < 9; i++) {
                System.arraycopy(in, i * 4, out, i * 4, 4);
            }
        }, ints(35), new int[40]));
        assertInstanceOf(ArrayIndexOutOfBoundsException.class, thrown);
    }

    private static int checked(int value) {
        if (value > 90) {
            throw new IllegalArgumentException("too large");
        }
        return value;
    }

    @Test
    void throwInACallee() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = checked(data[i]);
            }
        }, ints(N)).checkFault();
    }

    @Test
    void messageWithValues() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                if (data[i] > 3.9f) {
                    throw new IllegalStateException("element " + i + " is " + data[i]);
                }
            }
        }, floats(N)).checkFault();
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                if (data[i] % 7 == 0) {
                    throw new ArithmeticException(data[i] + " is a multiple of 7");
                }
            }
        }, longs(N)).checkFault();
    }

    private static final class OutOfRange extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    @Test
    void ownExceptionClassWithoutAMessage() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                if (data[i] < -90) {
                    throw new OutOfRange();
                }
            }
        }, ints(N)).checkFault();
    }

    @Test
    void exactArithmeticOverflows() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = Math.multiplyExact(data[i], 1 << 25);
            }
        }, ints(N)).checkFault();
    }

    @Test
    void nullReference() {
        String line = Lines.below(4);
        Throwable thrown = thrownBy(kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                Int2 pair = data[i] > 90 ? null : new Int2(i, 1);
                data[i] = pair.getX();
            }
        }, ints(N)));
        assertInstanceOf(NullPointerException.class, thrown);
        assertEquals(line, KernelRun.sourceOf(thrown));
    }

    @Test
    void badCast() {
        assertInstanceOf(ClassCastException.class, thrownBy(kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                Object boxed = data[i] > 90 ? (Object) 1.5f : (Object) i;
                data[i] = (Integer) boxed;
            }
        }, ints(N))));
    }

    private static void sumUpTo(int[] in, @Reduce int[] sum, int count) {
        for (@Parallel int i = 0; i < count; i++) {
            sum[0] += in[i];
        }
    }

    @Test
    void faultInAReduction() {
        kernel(FaultTest::sumUpTo, ints(N), new int[1], 1000).checkFault();
    }

    @Test
    void localArrayBetweenBarriers() {
        int[] slots = IntStream.range(0, 128).map(i -> i % 64).toArray();
        int[] out = new int[128];
        String line = Lines.below(4);
        kernel((c, slot, result) -> {
            int[] shared = c.allocateIntLocalArray(64);
            for (int round = 0; round < 3; round++) {
                shared[slot[c.globalIdx]] = round;
                c.localBarrier();
                result[c.globalIdx] += shared[63 - c.localIdx];
                c.localBarrier();
            }
        }, new KernelContext(), slots, out).on(grid(128, 64)).expecting(() -> Arrays.setAll(out, i -> out[i] + 3))
                .withPlan(plan -> {
                    slots[70] = 64;
                    assertBadIndex(plan.run().thrown(), 64, 64, line);
                    slots[70] = 6;
                    plan.check();
                });
    }

    @Test
    void faultEndsALoopOfBarriersThatWaitsForTheFaultedThread() {
        String line = Lines.below(8);
        Throwable thrown = thrownBy(kernel((c, in) -> {
            int[] found = c.allocateIntLocalArray(1);
            found[0] = 0;
            c.localBarrier();
            for (int at = 0; found[0] == 0; at++) {
                c.localBarrier();
                if (c.localIdx == 40) {
                    found[0] = in[at] == 12345 ? 1 : 0;
                }
                c.localBarrier();
            }
            in[c.globalIdx] = 0;
        }, new KernelContext(), ints(N)).on(grid(64, 64)));
        assertBadIndex(thrown, N, N, line);
    }

    /** The first thread would win with its fault of the next round, if it passed the barrier in between. */
    @Test
    void noThreadPassesTheBarrierAfterAFaultInAnyRound() {
        int[] slots = new int[5 * 64];
        int[] waitsTwice = {0, 1, 0, 0, 1};
        String line = Lines.below(3);
        kernel((c, slot, twice, out) -> {
            for (int round = 0; round < twice.length; round++) {
                out[c.localIdx] += twice[slot[64 * round + c.localIdx]];
                c.localBarrier();
                if (twice[round] != 0) {
                    c.localBarrier();
                }
            }
        }, new KernelContext(), slots, waitsTwice, new int[64]).on(grid(64, 64)).withPlan(plan -> {
            for (int round = 0; round < 4; round++) {
                Arrays.fill(slots, 0);
                slots[64 * round + 40] = 100 + round;
                slots[64 * (round + 1)] = -1;
                assertBadIndex(plan.run().thrown(), 100 + round, 5, line);
            }
        });
    }

    @Test
    void earliestIterationWinsInThreeDimensions() {
        int[] places = new int[3 * 5 * 70];
        places[2 * 350] = -3;
        places[350 + 4 * 70 + 1] = -2;
        places[350 + 3 * 70 + 69] = -1;
        kernel((place, in, out) -> {
            for (@Parallel int z = 0; z < 3; z++) {
                for (@Parallel int y = 0; y < 5; y++) {
                    for (@Parallel int x = 0; x < 70; x++) {
                        out[350 * z + 70 * y + x] = in[place[350 * z + 70 * y + x]];
                    }
                }
            }
        }, places, ints(N), new int[places.length]).checkFault();
    }

    @Test
    void surplusThreadNamesTheGrid() {
        String line = Lines.below(1);
        Throwable thrown = thrownBy(kernel((c, out) -> out[c.globalIdx] = c.localIdx, new KernelContext(), new int[100])
                .on(grid(100, 48)));
        assertBadIndex(thrown, 100, 100, line);
        assertTrue(thrown.getMessage().matches("(?s).*global.*100.*local.*48.*"), thrown.getMessage());
    }

    private static void assertBadIndex(Throwable thrown, int index, int length, String line) {
        String message = assertInstanceOf(ArrayIndexOutOfBoundsException.class, thrown).getMessage();
        assertTrue(message.startsWith("Index " + index + " out of bounds for length " + length), message);
        assertEquals(line, KernelRun.sourceOf(thrown));
    }

    private static Throwable thrownBy(KernelRun run) {
        Throwable[] thrown = new Throwable[1];
        run.withPlan(plan -> thrown[0] = plan.run().thrown());
        return thrown[0];
    }

    @Test
    void faultIsThrownEvenWithBailOutOn() {
        kernel(FaultTest::gather, ints(N), floats(N), new float[N]).with("tornado.recover.bailout", "true")
                .checkFault();
    }

    @Test
    void goodInputWithChecksOff() {
        kernel(FaultTest::gather, range(N), floats(N), new float[N]).with("tornado.checks", "false").check();
    }
}
