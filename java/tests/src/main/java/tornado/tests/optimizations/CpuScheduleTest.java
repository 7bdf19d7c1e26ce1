package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The CPU device's rules find reuse and the loop for the lanes, whatever the nest looks like. */
class CpuScheduleTest {
    private static final String TILES = "register tiles";
    private static final String PANELS = "packed panels";
    private static final String INNER = "inner vectors";

    @Test
    void aTriangleOfResultsIsTiled() {
        kernel((double[] a, double[] c, Integer n, Integer depth) -> {
            for (@Parallel int i = 0; i < n; i++) {
                for (int j = 0; j <= i; j++) {
                    for (int k = 0; k < depth; k++) {
                        c[i * n + j] += a[i * depth + k] * a[j * depth + k];
                    }
                }
            }
        }, doubles(53 * 19), doubles(53 * 53), 53, 19).optimizedOnCpu(TILES, true).optimizedOnCpu(PANELS, true).check();
    }

    @Test
    void aBatchOfTriangularProductsIsTiled() {
        kernel((float[] a, float[] b, float[] c, Integer n) -> {
            for (@Parallel int batch = 0; batch < 2; batch++) {
                for (@Parallel int i = 0; i < n; i++) {
                    for (int j = 0; j < n; j++) {
                        float sum = 0;
                        for (int k = i; k < n; k++) {
                            sum += a[(batch * n + i) * n + k] * b[(batch * n + k) * n + j];
                        }
                        c[(batch * n + i) * n + j] = sum;
                    }
                }
            }
        }, floats(2 * 41 * 41), floats(2 * 41 * 41), floats(2 * 41 * 41), 41).optimizedOnCpu(TILES, true).check();
    }

    @Test
    void aDeepProductIsBlocked() {
        kernel((float[] a, float[] b, float[] c, Integer depth) -> {
            for (@Parallel int i = 0; i < 19; i++) {
                for (@Parallel int j = 0; j < 35; j++) {
                    float sum = c[i * 35 + j];
                    for (int k = 0; k < depth; k++) {
                        sum += a[i * depth + k] * b[k * 35 + j];
                    }
                    c[i * 35 + j] = sum;
                }
            }
        }, floats(19 * 2500), floats(2500 * 35), floats(19 * 35), 2500).optimizedOnCpu("cache blocks", true).check();
    }

    @Test
    void theColumnsOfALargeMatrixAreWalkedByRows() {
        // Wide enough that each of many cores gets whole blocks.
        int columns = 256 * Math.max(Runtime.getRuntime().availableProcessors(), 64) + 5;
        kernel((double[] table, double[] offsets, Integer rows) -> {
            for (@Parallel int j = 0; j < offsets.length; j++) {
                double offset = offsets[j];
                double sum = 0;
                for (int i = 0; i < rows; i++) {
                    sum += table[i * offsets.length + j] - offset;
                }
                for (int i = 0; i < rows; i++) {
                    table[i * offsets.length + j] -= sum;
                }
                offsets[j] = sum + offset;
            }
        }, doubles(67 * columns), doubles(columns), 67).optimizedOnCpu("columns by rows", true).check();
    }

    @Test
    void aPointIsPackedOnceForAllCentres() {
        kernel((float[] points, float[] centres, int[] nearest, Integer features) -> {
            for (@Parallel int i = 0; i < nearest.length; i++) {
                float least = Float.MAX_VALUE;
                int best = 0;
                for (int c = 0; c < 9; c++) {
                    float distance = 0;
                    for (int f = 0; f < features; f++) {
                        distance += Math.abs(points[i * features + f] - centres[c * features + f]);
                    }
                    if (distance < least) {
                        least = distance;
                        best = c;
                    }
                }
                nearest[i] = best;
            }
        }, floats(71 * 13), floats(9 * 13), ints(71), 13).optimizedOnCpu(PANELS, true).check();
    }

    @Test
    void innerLoopsGetTheLanesOfAFewRows() {
        kernel((float[] rows, float[] matrix, Integer n) -> {
            for (@Parallel int i = 0; i < 3; i++) {
                float[] sums = new float[50];
                for (int j = 0; j < n; j++) {
                    for (int k = 0; k < n; k++) {
                        sums[j] += rows[i * n + k] * matrix[k * n + j];
                    }
                }
                for (int j = 0; j < n; j++) {
                    rows[i * n + j] = sums[j];
                }
            }
        }, floats(3 * 45), floats(45 * 45), 45).optimizedOnCpu(INNER, true).check();
    }

    @ParameterizedTest
    @ValueSource(ints = {1024, 2047})
    void anIntegerSumAndAMaximumTakeTheLanesThemselves(int columns) {
        kernel((byte[] matrix, float[] x, float[] y, Integer n) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                int sum = i;
                float most = 0;
                for (int j = 0; j < n; j++) {
                    sum += matrix[i * n + j] * j;
                    most = Math.max(most, x[i * n + j]);
                }
                y[i] = sum * most;
            }
        }, bytes(3 * columns), floats(3 * columns), floats(3), columns).optimizedOnCpu(INNER, true).check();
    }

    @Test
    void aSumOfFloatsKeepsItsOrder() {
        kernel((float[] x, float[] y, Integer n) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                float sum = 0;
                for (int j = 0; j < n; j++) {
                    sum += x[i * n + j];
                }
                y[i] = sum;
            }
        }, floats(2 * 2047), floats(2), 2047).optimizedOnCpu(INNER, false).check();
    }
}
