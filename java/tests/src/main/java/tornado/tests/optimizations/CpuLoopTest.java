package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.longs;
import static tornado.tests.harness.Data.narrow;
import static tornado.tests.harness.Data.range;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** What the CPU device does to loops keeps the JVM's bits, at whole vectors and at the edges. */
class CpuLoopTest {
    private static final String STAGED = "staged rows";
    private static final String ALONG = "vectors along rows";
    private static final String TILES = "register tiles";

    private static void foldRows(float[] matrix, byte[] weights, float[] y, int columns) {
        for (@Parallel int i = 0; i < y.length; i++) {
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                sum += matrix[i * columns + j] * weights[i * columns + j];
            }
            y[i] = sum;
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 40", "16, 32", "19, 55", "9, 3"})
    void rowsAreFoldedInOrder(int rows, int columns) {
        kernel(CpuLoopTest::foldRows, floats(rows * columns), bytes(rows * columns), floats(rows), columns)
                .optimizedOnCpu(STAGED, rows > 1 && columns > 7).check();
    }

    @Test
    void aShortLastRowFaults() {
        kernel(CpuLoopTest::foldRows, floats(19 * 55 - 2), bytes(19 * 55), floats(19), 55).checkFault();
    }

    @Test
    void runningSumsAreWrittenBackInPlace() {
        kernel((double[] sums, byte[] digits, Integer columns) -> {
            for (@Parallel int i = 0; i < 11; i++) {
                double sum = 0;
                int carry = 0;
                for (int j = 1; j < columns; j++) {
                    sum += sums[i * columns + j];
                    sums[i * columns + j] = sum;
                    digits[i * columns + j] += (byte) carry;
                    carry = 3 * digits[i * columns + j];
                }
            }
        }, doubles(11 * 39), bytes(11 * 39), 39).optimizedOnCpu(STAGED, true).optimizedOnCpu(ALONG, false).check();
    }

    @Test
    void recurrencesAreStagedBothWays() {
        kernel((double[] data, Integer columns) -> {
            for (@Parallel int i = 0; i < 21; i++) {
                for (int j = 1; j < columns; j++) {
                    data[i * columns + j] += data[i * columns + j - 1] / 3;
                }
                for (int j = columns - 2; j >= 0; j--) {
                    data[i * columns + j] -= data[i * columns + j + 1] / 5;
                }
            }
        }, doubles(21 * 39), 39).optimizedOnCpu(STAGED, true).check();
    }

    @Test
    void rowsOfDifferentLengthsAreStaged() {
        kernel((float[] matrix, float[] y) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                float sum = 0;
                for (int j = i / 7; j <= i; j++) {
                    sum += matrix[i * y.length + j] / (1 + sum * sum);
                }
                y[i] = sum;
            }
        }, floats(75 * 75), floats(75)).optimizedOnCpu(STAGED, true).check();
    }

    @Test
    void aRowThatReadsWhatItWroteEarlierIsLeftAlone() {
        kernel((int[] data, Integer columns) -> {
            for (@Parallel int i = 0; i < 11; i++) {
                for (int j = 2; j < columns; j++) {
                    data[i * columns + j] += data[i * columns + j - 2];
                }
            }
        }, ints(11 * 39), 39).optimizedOnCpu(STAGED, false).optimizedOnCpu(ALONG, false).check();
    }

    private static void normalise(float[] in, float[] out, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float sum = 0;
            for (int j = 0; j < columns; j++) {
                float weight = 1 / (1 + Math.abs(in[i * columns + j]));
                out[i * columns + j] = weight;
                sum += weight;
            }
            if (i % 3 != 0) {
                for (int j = i % 2; j < columns; j++) {
                    out[i * columns + j] /= sum;
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"8, 32", "21, 45", "3, 1"})
    void aRowIsMappedAndThenFolded(int rows, int columns) {
        kernel(CpuLoopTest::normalise, floats(rows * columns), new float[rows * columns + 5], rows, columns)
                .optimizedOnCpu(ALONG, true).check();
    }

    @Test
    void aFoldOfOverwrittenElementsStaysWithItsMap() {
        kernel((float[] data, float[] sums, Integer columns) -> {
            for (@Parallel int i = 0; i < sums.length; i++) {
                float sum = 0;
                for (int j = 0; j < columns; j++) {
                    sum += data[i * columns + j];
                    data[i * columns + j] *= 3;
                }
                sums[i] = sum;
            }
        }, floats(13 * 37), floats(13), 37).optimizedOnCpu(ALONG, false).check();
    }

    private static void multiply(float[] a, float[] b, float[] c, int m, int n, int depth) {
        for (@Parallel int i = 0; i < m; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = c[i * n + j];
                for (int k = 0; k < depth; k++) {
                    sum += a[i * depth + k] * (b[j * depth + k] - 1);
                }
                c[i * n + j] = sum;
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"6, 16, 8, true", "23, 43, 21, true", "523, 17, 3, true", "3, 40, 9, true", "7, 3, 16385, true",
        "1, 40, 9, false"})
    void productsOfAnyShape(int m, int n, int depth, boolean tiled) {
        kernel(CpuLoopTest::multiply, floats(m * depth), floats(depth * n), floats(m * n), m, n, depth)
                .optimizedOnCpu(TILES, tiled).check();
    }

    @Test
    void tilesCanBeTurnedOff() {
        kernel(CpuLoopTest::multiply, floats(23 * 9), floats(9 * 20), floats(23 * 20), 23, 20, 9)
                .with("tornado.tiling", "false").optimizedOnCpu(TILES, false).check();
    }

    @ParameterizedTest
    @CsvSource({"32, 32", "19, 277", "263, 21"})
    void transposes(int rows, int columns) {
        kernel((int[] in, int[] out, Integer height, Integer width) -> {
            for (@Parallel int i = 0; i < height; i++) {
                for (@Parallel int j = 0; j < width; j++) {
                    out[j * height + i] = in[i * width + j] + i;
                }
            }
        }, ints(rows * columns), ints(rows * columns + 3), rows, columns)
                .optimizedOnCpu("transposed tiles", true).check();
    }

    private static void filter(int[] in, int[] out, int shift) {
        for (@Parallel int x = 0; x < out.length; x++) {
            int sum = x == 0 || x > 90 ? 7 : 0;
            for (int u = -2; u <= 2; u++) {
                if (x + u + shift >= 0 && x + u + shift < in.length) {
                    sum += u * in[x + u + shift];
                }
                sum += in[Math.min(Math.max(x - u, 0), in.length - 1)];
            }
            out[x] = sum;
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -40, 33, Integer.MAX_VALUE - 50, Integer.MIN_VALUE})
    void theInteriorEndsWhereAnyTestChanges(int shift) {
        kernel(CpuLoopTest::filter, ints(120), ints(150), shift).optimizedOnCpu("interior vectors", true).check();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 37, 99, -1})
    void aTestOfOneIndexLeavesAHoleInTheInterior(int pivot) {
        kernel((int[] data, Integer skipped) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                if (i != skipped) {
                    data[i] = 3 * data[i] + 1;
                }
            }
        }, ints(100), pivot).optimizedOnCpu("interior vectors", true).check();
    }

    @ParameterizedTest
    @CsvSource({"150, 149", "150, 1", "40, 23", "1, 0"})
    void indicesWrapAroundAtTheEdges(int period, int shift) {
        kernel((byte[] in, byte[] out, Integer n, Integer by) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = (byte) (in[(i + by) % n] - in[(i + n + 1) % n]);
            }
        }, bytes(period), bytes(150), period, shift).check();
    }

    @ParameterizedTest
    @ValueSource(ints = {15, 33, 47})
    void aLastVectorMayOverlapOnlyIfNothingIsUpdated(int length) {
        kernel((float[] pairs, float[] sums, float[] totals) -> {
            for (@Parallel int i = 0; i < sums.length; i++) {
                sums[i] = pairs[2 * i] + pairs[2 * i + 1];
            }
            for (@Parallel int i = 0; i < totals.length; i++) {
                totals[i] += pairs[2 * i];
            }
        }, floats(2 * length), floats(length), floats(length)).check();
    }

    @Test
    void floatsAndDoublesHaveVectorsOfTheirOwnLengths() {
        kernel((float[] matrix, long[] counts, double[] out) -> {
            for (@Parallel int j = 0; j < out.length; j++) {
                float sum = 0;
                for (int i = 0; i < 20; i++) {
                    sum += matrix[i * out.length + j];
                }
                double scaled = sum > 0 ? sum / 3.0 : counts[j] >> j;
                out[j] = scaled < 1 ? (float) scaled : (int) scaled;
            }
        }, floats(20 * 77), longs(77), doubles(77)).check();
    }

    @Test
    void shortArmsRunUnderAMaskThatMayBeEmpty() {
        int[] keys = ints(100);
        Arrays.fill(keys, 40, 100, -1);
        kernel((int[] flags, double[] data, short[] out) -> {
            for (@Parallel int i = 0; i < flags.length; i++) {
                if (flags[i] > 0 && data[i] < 0.5) {
                    out[i] = (short) (100 * data[i]);
                }
            }
        }, keys, doubles(40), new short[40]).with("tornado.checks", "false").check();
    }

    @Test
    void aShortArrayIsIndexedByTheData() {
        kernel((int[] keys, int[] out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int[] counts = new int[4];
                for (int k = 0; k < 9; k++) {
                    counts[keys[k * out.length + i] & 3] += k;
                }
                out[i] = counts[0] * 1000 + counts[i & 3];
            }
        }, ints(9 * 45), ints(45)).check();
    }

    @ParameterizedTest
    @CsvSource({"15, 123", "0, 0"})
    void anInvariantLoadHappensOnlyIfItsLoopRuns(int steps, int length) {
        kernel((float[] points, float[] out, Integer count) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                float sum = 1;
                for (int j = 0; j < count; j++) {
                    sum += j * points[3 * i];
                }
                out[i] = sum;
            }
        }, floats(length), floats(41), steps).with("tornado.checks", "false")
                .optimizedOnCpu("invariant loads", true).check();
    }

    private static void sumSegments(int[] starts, int[] places, float[] x, float[] y) {
        for (@Parallel int row = 0; row < y.length; row++) {
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) {
                sum += x[places[k]];
            }
            y[row] = sum;
        }
    }

    @Test
    void aSegmentIsCheckedOnceAndStillFaultsAtItsFirstBadIndex() {
        int[] starts = {0, 7, 7, 3, 20};
        kernel(CpuLoopTest::sumSegments, starts, range(20), floats(20), floats(4))
                .optimizedOnCpu("checks before the loop", true).withPlan(plan -> {
                    plan.check();
                    starts[4] = 25;
                    plan.checkFault();
                    starts[2] = -2;
                    plan.checkFault();
                });
    }

    @Test
    void theSineAndCosineOfOneAngle() {
        double[] angles = doubles(45);
        angles[9] = 1e18;
        angles[20] = Double.NaN;
        kernel((double[] in, double[] out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                out[2 * i] = Math.cos(in[i]);
                out[2 * i + 1] = Math.sin(in[i]);
            }
        }, angles, new double[90]).optimizedOnCpu("sine with cosine", true).within(2).check();
        kernel((float[] in, float[] out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                out[2 * i] = TornadoMath.sin(in[i]);
                out[2 * i + 1] = TornadoMath.cos(in[i]);
            }
        }, narrow(angles), new float[90]).optimizedOnCpu("sine with cosine", true).within(2).check();
    }
}
