package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.range;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.collections.VectorDouble16;
import uk.ac.manchester.tornado.api.types.vectors.Double16;

/** The shapes of {@code @Parallel} loops, and the code around them. All of these must stay parallel. */
class ParallelLoopTest {
    private static void countVisits(int[] out, int start, int bound, int step) {
        for (@Parallel int i = start; i < bound; i += step) {
            out[i] += i + 1;
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 1, 1", "0, 331, 1", "5, 300, 1", "0, 331, 2", "3, 330, 7", "10, 11, 500", "0, 70001, 1"})
    void startBoundAndStepFromArguments(int start, int bound, int step) {
        kernel(ParallelLoopTest::countVisits, new int[Math.max(N, bound)], start, bound, step).check();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -5, Integer.MIN_VALUE})
    void emptyLoop(int bound) {
        kernel((out, n) -> {
            out[0] = 7;
            for (@Parallel int i = 0; i < n; i++) {
                out[i] = -1;
            }
        }, new int[8], bound).check();
    }

    @Test
    void inclusiveBoundAndNegativeStart() {
        kernel(out -> {
            for (@Parallel int i = -30; i <= 30; i += 3) {
                out[i + 30] = i;
            }
        }, new int[61]).check();
    }

    @Test
    void countsDown() {
        kernel(out -> {
            for (@Parallel int i = out.length - 1; i >= 0; i--) {
                out[i] += i;
            }
            for (@Parallel int i = out.length - 1; i > 4; i -= 5) {
                out[i] *= 3;
            }
        }, ints(N)).check();
    }

    @Test
    void rangeWiderThanAnInt() {
        kernel((out, from, to) -> {
            for (@Parallel int i = from; i < to; i += 1 << 24) {
                out[(i >> 24) + 128] = i;
            }
        }, new int[256], Integer.MIN_VALUE, 2_000_000_000).check();
    }

    @Test
    void longInductionVariable() {
        kernel((out, base) -> {
            for (@Parallel long i = base; i < base + out.length; i++) {
                out[(int) (i - base)] = i;
            }
        }, new long[N], 1L << 40).check();
    }

    @Test
    void twoDimensions() {
        kernel((in, out, rows, columns) -> {
            for (@Parallel int y = 1; y < rows; y++) {
                for (@Parallel int x = 0; x < columns; x += 2) {
                    out[x * rows + y] = in[y * columns + x];
                }
            }
        }, floats(19 * 45), new float[19 * 45], 19, 45).check();
    }

    @Test
    void threeDimensions() {
        kernel(out -> {
            for (@Parallel int z = 0; z < 70; z++) {
                for (@Parallel int y = 4; y >= 0; y--) {
                    for (@Parallel int x = 1; x < 7; x++) {
                        out[(z * 5 + y) * 7 + x] += z * 10000 + y * 100 + x;
                    }
                }
            }
        }, new int[70 * 5 * 7]).check();
    }

    @Test
    void outerDimensionBeyondTheGridLimit() {
        kernel((out, rows) -> {
            for (@Parallel int y = 0; y < rows; y++) {
                for (@Parallel int x = 0; x < 2; x++) {
                    out[y * 2 + x] = y - x;
                }
            }
        }, new int[140000], 70000).check();
    }

    @Test
    void triangularNest() {
        kernel((out, n) -> {
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = i; j < n; j++) {
                    out[i * n + j] += i + j;
                }
            }
            for (@Parallel int i = 0; i < n; i++) {
                for (@Parallel int j = 0; j < i; j++) {
                    out[i * n + j] -= j + 1;
                }
            }
        }, new int[41 * 41], 41).check();
    }

    @Test
    void boundsReadFromBuffers() {
        kernel((count, offsets, out) -> {
            for (@Parallel int row = 0; row < count.get(0); row++) {
                for (@Parallel int k = offsets[row]; k < offsets[row + 1]; k++) {
                    out[k] = row + 1;
                }
            }
        }, IntArray.fromElements(4), new int[] {0, 3, 3, 50, 61, 70}, new int[70]).check();
    }

    @Test
    void boundComputedByAnEarlierPhase() {
        kernel((in, count, out) -> {
            for (int value : in) {
                count[0] += value > 0 ? 1 : 0;
            }
            for (@Parallel int i = 0; i < count[0]; i++) {
                out[i] = i + 1;
            }
        }, ints(N), new int[1], new int[N]).check();
    }

    @Test
    void effectsBetweenNestedLoopsHappenOncePerRow() {
        kernel((rows, out) -> {
            for (@Parallel int y = 0; y < rows.length; y++) {
                rows[y] += 5;
                for (@Parallel int x = 0; x < 13; x++) {
                    out[y * 13 + x] = rows[y] * x;
                }
                rows[y] += out[y * 13 + 12];
            }
        }, ints(21), new int[21 * 13]).check();
    }

    @Test
    void effectsAroundLoopsHappenOnceAndInOrder() {
        kernel((data, other, log) -> {
            log[0]++;
            int before = data[7];
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] += before + log[0];
            }
            log[1] += data[data.length - 1];
            for (@Parallel int i = 0; i < data.length; i++) {
                other[i] = data[data.length - 1 - i] + log[1];
            }
            log[2] += other[100] + before;
        }, ints(N), new int[N], new int[3]).check();
    }

    @Test
    void parallelLoopsInsideATimeLoop() {
        kernel((a, b, steps) -> {
            float weight = 0.5f;
            for (int t = 0; t < steps; t++) {
                for (@Parallel int i = 1; i < a.length - 1; i++) {
                    b[i] = weight * (a[i - 1] + a[i + 1]) + t;
                }
                for (@Parallel int i = 1; i < a.length - 1; i++) {
                    a[i] = b[i];
                }
                weight *= 0.9f;
            }
        }, floats(N), new float[N], 4).check();
    }

    @Test
    void loopChosenByDeviceData() {
        kernel((flag, out) -> {
            if (flag[0]++ > 0) {
                for (@Parallel int i = 0; i < out.length; i++) {
                    out[i] += i;
                }
            } else {
                for (@Parallel int i = 0; i < out.length; i += 2) {
                    out[i] = -1;
                }
            }
        }, new int[1], ints(N)).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }

    @Test
    void noParallelLoop() {
        kernel(data -> {
            for (int i = 1; i < data.length; i++) {
                data[i] += data[i - 1];
            }
        }, ints(N)).check();
    }

    private static void fillRow(int[] out, int row, int width) {
        for (@Parallel int x = 0; x < width; x++) {
            out[row * width + x] = row - x;
        }
    }

    @Test
    void loopInACallee() {
        kernel(out -> {
            for (@Parallel int y = 1; y < 9; y++) {
                fillRow(out, y, 35);
            }
            fillRow(out, 0, 35);
        }, new int[9 * 35]).check();
    }

    @Test
    void continueAndLabelledContinue() {
        kernel((in, out) -> {
            next:
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] < 2) {
                    continue;
                }
                for (int d = 2; d < in[i]; d++) {
                    if (in[i] % d == 0) {
                        continue next;
                    }
                }
                out[i] = in[i];
            }
        }, ints(N), range(N)).check();
    }

    @Test
    void castsInsideSubscripts() {
        kernel((where, table, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[(int) (long) i] = table[(int) (where[i] * 10 + 50)] + table[(byte) i & 0x7f]
                        + table[(char) (i % 9)] + table[(int) Math.floor(where[i] + 4.0)];
            }
        }, floats(N), ints(128), new int[N]).check();
    }

    @Test
    void variableDeclaredOutsideButSetInEveryIteration() {
        kernel((in, out) -> {
            int square;
            for (@Parallel int i = 0; i < in.length; i++) {
                square = in[i] * in[i];
                out[i] = square + 1;
            }
        }, ints(N), new int[N]).check();
    }

    @ParameterizedTest
    @CsvSource({"331, 64", "331, 100", "32, 32", "1024, 256", "331, 1"})
    void gridNeitherSkipsNorAddsIterations(int global, int local) {
        kernel(ParallelLoopTest::countVisits, new int[1024], 0, N, 1).on(grid(global, local)).check();
    }

    @Test
    void matrixProduct() {
        int n = 37;
        kernel((a, b, c, size) -> {
            for (@Parallel int i = 0; i < size; i++) {
                for (@Parallel int j = 0; j < size; j++) {
                    float sum = 0;
                    for (int k = 0; k < size; k++) {
                        sum += a.get(i * size + k) * b.get(k * size + j);
                    }
                    c.set(i * size + j, sum);
                }
            }
        }, floatArray(n * n), floatArray(n * n + 1), new FloatArray(n * n), n).check();
    }

    /** Keeps over a hundred registers live, so that a block of 1024 threads cannot be launched. */
    @Test
    void registerHungryKernelGetsABlockThatFits() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                Double16 a = in.get(i & 3);
                Double16 b = in.get(i + 1 & 3);
                Double16 c = in.get(i + 2 & 3);
                Double16 d = in.get(i + 3 & 3);
                for (int k = 0; k < i % 3; k++) {
                    a = Double16.add(a, Double16.mult(b, c));
                    b = Double16.sub(b, d);
                    c = Double16.add(c, a);
                    d = Double16.sub(d, c);
                }
                out[i] = Double16.dot(a, b) + Double16.dot(c, d);
            }
        }, new VectorDouble16(DoubleArray.fromArray(doubles(64))), new double[2048]).check();
    }
}
