package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Tiled products keep each result's terms in order, whatever the shape and the operands' layout. */
class TilingTest {
    private static final String TILING = "tiling";

    private static void multiply(float[] a, float[] b, float[] c, int m, int n, int depth) {
        for (@Parallel int i = 0; i < m; i++) {
            for (@Parallel int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < depth; k++) {
                    sum += a[i * depth + k] * b[k * n + j];
                }
                c[i * n + j] = 2 * sum + c[i * n + j];
            }
        }
    }

    // The last two have enough results for the large tile.
    @ParameterizedTest
    @CsvSource({"128, 128, 32", "132, 140, 20", "131, 129, 37", "1536, 1536, 16", "1501, 1543, 19"})
    void anyShape(int m, int n, int depth) {
        kernel(TilingTest::multiply, floats(m * depth), floats(depth * n), floats(m * n), m, n, depth)
                .optimizedOnGpu(TILING).check();
    }

    @Test
    void itCanBeTurnedOff() {
        kernel(TilingTest::multiply, floats(128 * 32), floats(32 * 128), floats(128 * 128), 128, 128, 32)
                .with("tornado.tiling", "false").optimized(TILING, false).check();
    }

    @Test
    void aShortOperandFaults() {
        kernel(TilingTest::multiply, floats(128 * 32 - 1), floats(32 * 128), floats(128 * 128), 128, 128, 32)
                .checkFault();
    }

    @Test
    void transposedOperandsAccumulateInPlace() {
        kernel((a, b, c) -> {
            for (@Parallel int j = 0; j < 130; j++) {
                for (@Parallel int i = 0; i < 140; i++) {
                    c[i * 130 + j] = 1;
                    for (int k = 0; k < 24; k++) {
                        c[i * 130 + j] += a[k * 140 + i] * b[j * 24 + k];
                    }
                }
            }
        }, doubles(24 * 140), doubles(130 * 24), new double[140 * 130]).optimizedOnGpu(TILING).check();
    }

    @Test
    void batchesOfShortestPaths() {
        kernel((in, out) -> {
            for (@Parallel int batch = 0; batch < 5; batch++) {
                for (@Parallel int i = 0; i < 70; i++) {
                    for (@Parallel int j = 0; j < 70; j++) {
                        int best = in[(batch * 70 + i) * 70 + j];
                        for (int k = 1; k < 70; k++) {
                            best = Math.min(best, in[(batch * 70 + i) * 70 + k] + in[(batch * 70 + k) * 70 + j]);
                        }
                        out[(batch * 70 + i) * 70 + j] = best;
                    }
                }
            }
        }, ints(5 * 70 * 70), new int[5 * 70 * 70]).optimizedOnGpu(TILING).check();
    }

    @Test
    void onlyATriangleOfResults() {
        kernel((a, c, n, m) -> {
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = 0; j <= i; j++) {
                    float sum = c[i * n + j];
                    for (int k = 0; k < m; k++) {
                        sum += 0.5f * a[i * m + k] * a[j * m + k];
                    }
                    c[i * n + j] = sum;
                }
            }
        }, floats(101 * 21), floats(101 * 101), 101, 21).optimizedOnGpu(TILING).check();
    }

    @Test
    void onlyATriangleOfTerms() {
        kernel((a, b, c, n) -> {
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = 0; j < n; j++) {
                    float sum = 0;
                    for (int k = i + 1; k < n; k++) {
                        sum += a[k * n + i] * b[k * n + j];
                    }
                    c[i * n + j] = sum;
                }
            }
        }, floats(71 * 71), floats(71 * 71), new float[71 * 71], 71).optimizedOnGpu(TILING).check();
    }

    @Test
    void rowsOfBytesAreGathered() {
        kernel((rows, a, b, c, n, depth) -> {
            for (@Parallel int i = 0; i < rows.length; i++) {
                for (@Parallel int j = 0; j < n; j++) {
                    int sum = 0;
                    for (int k = 0; k < depth; k++) {
                        sum += a[(rows[i] & 31) * depth + k] * b[j * depth + k];
                    }
                    c[i * n + j] = sum;
                }
            }
        }, ints(45), bytes(32 * 36), bytes(51 * 36 + 1), new int[45 * 51], 51, 36).optimizedOnGpu(TILING).check();
    }

    @Test
    void convolutionOverChannelsWithAStride() {
        kernel((image, weights, maps, channels, n) -> {
            int side = 2 * n + 1;
            for (@Parallel int f = 0; f < 9; f++) {
                for (@Parallel int y = 0; y < n; y++) {
                    for (@Parallel int x = 0; x < n; x++) {
                        float sum = 0;
                        for (int c = 0; c < channels; c++) {
                            for (int v = 0; v < 3; v++) {
                                for (int u = 0; u < 3; u++) {
                                    float weight = weights[((f * channels + c) * 3 + v) * 3 + u];
                                    sum += weight * image[(c * side + 2 * y + v) * side + 2 * x + u];
                                }
                            }
                        }
                        maps[(f * n + y) * n + x] = sum;
                    }
                }
            }
        }, floats(11 * 39 * 39), floats(9 * 11 * 9), new float[9 * 19 * 19], 11, 19).optimizedOnGpu(TILING).check();
    }

    @ParameterizedTest
    @CsvSource({"2", "9"})
    void aWindowIsGuardedOrClamped(int radius) {
        kernel((in, out, width, height, r) -> {
            for (@Parallel int y = 0; y < height; y++) {
                for (@Parallel int x = 0; x < width; x++) {
                    float sum = 0;
                    for (int v = -r; v <= r; v++) {
                        for (int u = -r; u <= r; u++) {
                            int row = y + v;
                            if (row >= 0 && row < height) {
                                sum += in[row * width + Math.min(Math.max(x + u, 0), width - 1)];
                            }
                        }
                    }
                    out[y * width + x] = sum;
                }
            }
        }, floats(45 * 67), new float[45 * 67], 45, 67, radius).optimizedOnGpu(TILING).check();
    }

    @Test
    void aTransposeOfOddWidths() {
        kernel((in, out, rows, columns) -> {
            for (@Parallel int i = 0; i < rows; i++) {
                for (@Parallel int j = 0; j < columns; j++) {
                    out[j * rows + i] = in[i * columns + j];
                }
            }
        }, doubles(37 * 71), new double[37 * 71], 37, 71).optimizedOnGpu(TILING).check();
    }

    @Test
    void aLongFilterSlidesAlongASignal() {
        kernel((signal, taps, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                float sum = 0;
                for (int k = 0; k < taps.length; k++) {
                    sum += taps[k] * signal[i + taps.length - 1 - k];
                }
                out[i] = sum;
            }
        }, floats(701 + 300), floats(301), new float[701]).optimizedOnGpu("common operands").check();
    }

    @Test
    void everyBodyButOneIsVisited() {
        kernel((x, force) -> {
            for (@Parallel int i = 0; i < x.length; i++) {
                double sum = 0;
                for (int j = 0; j < x.length; j++) {
                    if (j != i) {
                        sum += 1 / (x[j] - x[i]);
                    }
                }
                force[i] = sum;
            }
        }, doubles(301), new double[301]).optimizedOnGpu("common operands").check();
    }
}
