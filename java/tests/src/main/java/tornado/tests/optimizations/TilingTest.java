package tornado.tests.optimizations;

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
}
