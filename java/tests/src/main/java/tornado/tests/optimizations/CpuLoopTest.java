package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.narrow;
import static tornado.tests.harness.Data.range;
import static tornado.tests.harness.Kernels.kernel;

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
                .optimizedOnCpu(STAGED, rows > 1).check();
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
    void aRowThatReadsWhatItJustWroteIsLeftAlone() {
        kernel((int[] data, Integer columns) -> {
            for (@Parallel int i = 0; i < 11; i++) {
                for (int j = 1; j < columns; j++) {
                    data[i * columns + j] += data[i * columns + j - 1];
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
    @CsvSource({"6, 16, 8, true", "23, 43, 21, true", "523, 17, 3, true", "3, 40, 9, true", "7, 3, 16385, true", "1, 40, 9, false"})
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
    @CsvSource({"5, 123", "0, 0"})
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
