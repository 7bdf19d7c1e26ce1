package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.intArray;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.longs;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.CharArray;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.Int8Array;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;
import uk.ac.manchester.tornado.api.types.arrays.ShortArray;
import uk.ac.manchester.tornado.api.types.collections.VectorFloat4;
import uk.ac.manchester.tornado.api.types.vectors.Float4;

/** Arrays of every element type, aliases among them, and private arrays. */
class ArrayTest {
    @Test
    void narrowJavaArrays() {
        kernel((bytes, shorts, chars, flags) -> {
            for (@Parallel int i = 0; i < bytes.length; i++) {
                shorts[i] = (short) (bytes[i] * 300);
                chars[i] = (char) (shorts[i] - 1);
                flags[i] = chars[i] > 40000;
                bytes[i] = (byte) (chars[i] / 7 + shorts[i] / 5);
            }
        }, bytes(N), new short[N], new char[N], new boolean[N]).check();
    }

    @Test
    void wideJavaArrays() {
        kernel((ints, longs, floats, doubles) -> {
            for (@Parallel int i = 0; i < ints.length; i++) {
                longs[i] += ints[i]++;
                doubles[i] *= floats[i]--;
            }
        }, ints(N), longs(N), floats(N), doubles(N)).check();
    }

    @Test
    void narrowOffHeapArrays() {
        kernel((bytes, shorts, chars, quantised) -> {
            for (@Parallel int i = 0; i < bytes.getSize(); i++) {
                shorts.set(i, (short) (bytes.get(i) * 300));
                chars.set(i, (char) (shorts.get(i) - 1));
                quantised.set(i, (byte) (chars.get(i) / 7 + quantised.get(i) / 3));
            }
        }, ByteArray.fromArray(bytes(N)), new ShortArray(N), new CharArray(N), Int8Array.fromArray(bytes(N))).check();
    }

    @Test
    void wideOffHeapArrays() {
        kernel((ints, longs, floats, doubles) -> {
            for (@Parallel int i = 0; i < ints.getSize(); i++) {
                longs.set(i, longs.get(i) + ints.get(i));
                doubles.set(i, doubles.get(i) * floats.get(i));
            }
        }, intArray(N), LongArray.fromArray(longs(N)), floatArray(N), DoubleArray.fromArray(doubles(N))).check();
    }

    @Test
    void emptyArray() {
        kernel((empty, out) -> {
            for (@Parallel int i = 0; i < empty.length; i++) {
                empty[i] = 1;
            }
            out[0] = empty.length - 1;
        }, new int[0], new int[1]).check();
    }

    @Test
    void elementsThatAreNotWrittenSurvive() {
        kernel(out -> {
            for (@Parallel int i = 0; i < out.getSize() - 9; i++) {
                out.set(i, i);
            }
        }, intArray(N)).check();
    }

    private static void storeThenLoad(IntArray a, IntArray b, IntArray out) {
        for (@Parallel int i = 0; i < out.getSize(); i++) {
            int before = a.get(i);
            b.set(i, before + 1);
            int after = a.get(i);
            b.set(i, after * 2);
            out.set(i, before * 1000 + after + a.get(i));
        }
    }

    @Test
    void oneArrayPassedTwice() {
        IntArray shared = intArray(N);
        kernel(ArrayTest::storeThenLoad, intArray(N), intArray(N), new IntArray(N)).check();
        kernel(ArrayTest::storeThenLoad, shared, shared, new IntArray(N)).check();
        kernel(ArrayTest::storeThenLoad, shared, shared, shared).check();
    }

    @Test
    void oneArrayBehindTwoViews() {
        FloatArray storage = floatArray(64);
        kernel((flat, vectors) -> {
            for (@Parallel int i = 0; i < vectors.getLength(); i++) {
                flat.set(4 * i + 1, i);
                vectors.set(i, Float4.mult(vectors.get(i), 2f));
            }
        }, storage, new VectorFloat4(storage)).check();
    }

    @Test
    void loadsStayOnTheirSideOfAStore() {
        kernel((data, pick, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int old = data[2 * i];
                for (int k = 0; k < 3; k++) {
                    data[2 * i + (pick[i] >> k & 1)] += 10;
                    out[i] += data[2 * i];
                }
                out[i] = out[i] * 1000 + old;
            }
        }, ints(2 * N), ints(N), new int[N]).check();
    }

    @Test
    void swapsElementsInPlace() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length / 2; i++) {
                int first = data[i];
                data[i] = data[data.length - 1 - i];
                data[data.length - 1 - i] = first;
            }
        }, ints(N)).check();
    }

    @Test
    void arrayChosenAtRunTime() {
        kernel((in, low, high) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                int[] target = in[i] < 0 ? low : high;
                target[i] = in[i] + target.length;
            }
        }, ints(N), new int[N], new int[N + 5]).check();
    }

    @Test
    void buffersSwappedBetweenSteps() {
        kernel((a, b, steps) -> {
            int[] from = a;
            int[] to = b;
            for (int t = 0; t < steps; t++) {
                for (@Parallel int i = 1; i < a.length; i++) {
                    to[i] = from[i] + from[i - 1];
                }
                int[] old = from;
                from = to;
                to = old;
            }
        }, ints(N), new int[N], 3).check();
    }

    @Test
    void newArraysAreZeroEveryTime() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                for (int round = 0; round < 3; round++) {
                    int[] counts = new int[8];
                    double[] sums = new double[40];
                    boolean[] seen = new boolean[3];
                    counts[in[i] + round & 7]++;
                    sums[i % 40] += in[i];
                    out[i] += counts[i & 7] + sums[i * round % 40] + (seen[i % 3] ? 1000 : 0);
                    seen[i % 3] = true;
                }
            }
        }, ints(N), new double[N]).check();
    }

    @Test
    void privateArraysNarrowTheirElements() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                byte[] bytes = {(byte) (in[i] * 3), -1};
                char[] chars = {'a', (char) in[i]};
                short[] shorts = {(short) (in[i] * 999), 5};
                bytes[i & 1] += 100;
                out[i] = bytes[in[i] & 1] + chars[i & 1] + shorts[in[i] & 1];
            }
        }, ints(N), new int[N]).check();
    }

    @Test
    void insertionSortInAPrivateArray() {
        kernel((in, medians) -> {
            for (@Parallel int i = 0; i < medians.length; i++) {
                float[] window = new float[9];
                for (int k = 0; k < window.length; k++) {
                    int at = k;
                    for (; at > 0 && window[at - 1] > in[i + k]; at--) {
                        window[at] = window[at - 1];
                    }
                    window[at] = in[i + k];
                }
                medians[i] = window[4];
            }
        }, floats(N + 8), new float[N]).check();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 19, 3000})
    void privateArraySizedByAnArgument(int width) {
        kernel((out, size) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int[] row = new int[2 * size + 1];
                for (int k = 0; k < size; k++) {
                    row[(k * 7 + i) % row.length] += k + 1;
                }
                out[i] = row[i % row.length] + row.length;
            }
        }, new int[70], width).check();
    }

    @Test
    void cloneIsACopy() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                int[] original = {in[i], i, 3};
                int[] copy = original.clone();
                copy[i % 3] = -5;
                original[1]++;
                out[i] = original[i % 3] * 100 + copy[1] + copy[0];
            }
        }, ints(N), new int[N]).check();
    }

    @Test
    void arraycopyBetweenArgumentsAndPrivateArrays() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length / 6; i++) {
                long[] row = new long[8];
                System.arraycopy(in, i * 6, row, 1, 6);
                System.arraycopy(row, 0, row, i % 3, 5);
                System.arraycopy(row, i % 4, row, 0, 4);
                System.arraycopy(row, 0, out, i * 6, i % 7);
            }
        }, longs(N), new long[N]).check();
    }

    @Test
    void fillAndCopyOf() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                float[] row = new float[6];
                Arrays.fill(row, in[i]);
                Arrays.fill(row, i % 3, 4, -1f);
                float[] longer = Arrays.copyOf(row, 8);
                out[i] = longer[i & 7] + row[1];
            }
        }, floats(N), new float[N]).check();
    }

    @Test
    void twoDimensionalPrivateArray() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                int[][] tile = new int[3][4];
                for (int k = 0; k < 5; k++) {
                    tile[(i + k) % 3][in[i] + k & 3] += k;
                }
                out[i] = tile[1][i & 3] * 10 + tile[i % 3][0] + tile[2].length;
            }
        }, ints(N), new int[N]).check();
    }

    private static int sum(int... values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    @Test
    void variableArguments() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = sum(data[i], i, 4) * sum(i) + sum();
            }
        }, ints(N)).check();
    }

    @Test
    void scratchArrayMadeBeforeTheLoop() {
        kernel((in, out) -> {
            int[] digits = new int[4];
            for (@Parallel int i = 0; i < in.length; i++) {
                for (int k = 0; k < digits.length; k++) {
                    digits[k] = in[i] >> 2 * k & 3;
                }
                out[i] = digits[digits[0]] + digits[i & 3];
            }
        }, ints(N), new int[N]).check();
    }

    @Test
    void tableMadeBeforeTheLoop() {
        kernel((in, out) -> {
            int[] table = new int[16];
            for (int k = 1; k < table.length; k++) {
                table[k] = table[k - 1] + in[k];
            }
            for (@Parallel int i = 0; i < in.length; i++) {
                out[i] = table[in[i] & 15];
            }
        }, ints(N), new int[N]).check();
    }

    @Test
    void temporaryPassesFromOneLoopToTheNext() {
        kernel((in, out) -> {
            float[] squares = new float[in.length];
            for (@Parallel int i = 0; i < in.length; i += 2) {
                squares[i] += in[i] * in[i];
            }
            for (@Parallel int i = 1; i < in.length; i++) {
                out[i] += squares[in.length - i] - squares[i - 1];
            }
        }, floats(N), new float[N]).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }
}
