package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;

/** Threads that take a tile of iterations, and the iterations that are left around the tiles. */
class CoarseningTest {
    private static final String COARSE = "several elements a thread";

    private static void scale(float[] in, float[] out, int from) {
        for (@Parallel int i = from; i < out.length; i++) {
            out[i] = 3 * in[i] + out[i];
        }
    }

    @ParameterizedTest
    @CsvSource({"2048, 0", "2049, 0", "2051, 4"})
    void anyLength(int length, int from) {
        kernel(CoarseningTest::scale, floats(length), floats(length), from).optimizedOnGpu(COARSE).check();
    }

    @Test
    void aGridIsOnlyAHint() {
        kernel(CoarseningTest::scale, floats(2048), floats(2048), 0).on(grid(512, 64)).optimizedOnGpu(COARSE).check();
    }

    private static void blur(float[] in, float[] out, int width, int height) {
        for (@Parallel int y = 0; y < height; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                float sum = 0;
                for (int v = -1; v <= 1; v++) {
                    for (int u = -2; u <= 2; u++) {
                        if (y + v >= 0 && y + v < height) {
                            sum += (u + 3) * in[(y + v) * width + Math.min(Math.max(x + u, 0), width - 1)];
                        }
                    }
                }
                out[y * width + x] = sum;
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"64, 32", "44, 37"})
    void edgesAreGuardedOrClamped(int width, int height) {
        kernel(CoarseningTest::blur, floats(width * height), new float[width * height], width, height)
                .optimizedOnGpu(COARSE).check();
    }

    @Test
    void transpose() {
        kernel((in, out, rows, columns) -> {
            for (@Parallel int i = 1; i < rows; i++) {
                for (@Parallel int j = 0; j < columns - 2; j++) {
                    out[j * rows + i] = in[i * columns + j];
                }
            }
        }, ints(36 * 52), new int[36 * 52], 36, 52).optimizedOnGpu(COARSE).check();
    }

    @Test
    void anIterationMayEndEarly() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                if (data[i] % 3 == 0) {
                    continue;
                }
                data[i] = -data[i] / 5;
            }
        }, ints(3001)).optimizedOnGpu(COARSE).check();
    }

    private static void sum(int[] in, @Reduce int[] total) {
        for (@Parallel int i = 0; i < in.length; i++) {
            total[0] += in[i] * i;
        }
    }

    @Test
    void aReductionTakesEveryElementOnce() {
        kernel(CoarseningTest::sum, ints(20003), new int[1]).optimizedOnGpu(COARSE).check();
    }

    @ParameterizedTest
    @CsvSource({"48, 40", "47, 41"})
    void bytesWrapRoundTheEdges(int width, int height) {
        kernel((in, out, w, h) -> {
            for (@Parallel int y = 0; y < h; y++) {
                for (@Parallel int x = 0; x < w; x++) {
                    int above = in[(y + h - 1) % h * w + x];
                    int beside = in[y * w + (x + 1) % w];
                    out[y * w + x] = (byte) (above + 3 * beside + in[y * w + x]);
                }
            }
        }, bytes(width * height), new byte[width * height], width, height).optimizedOnGpu(COARSE).check();
    }

    @Test
    void aStencilInThreeDimensions() {
        kernel((in, out, n) -> {
            for (@Parallel int z = 1; z < n - 1; z++) {
                for (@Parallel int y = 1; y < n - 1; y++) {
                    for (@Parallel int x = 1; x < n - 1; x++) {
                        int at = (z * n + y) * n + x;
                        out[at] = in[at - n * n] + in[at - n] + in[at - 1] - in[at] + in[at + 1] + in[at + n];
                    }
                }
            }
        }, doubles(21 * 21 * 21), new double[21 * 21 * 21], 21).optimizedOnGpu(COARSE).check();
    }
}
