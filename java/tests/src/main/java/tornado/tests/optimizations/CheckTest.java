package tornado.tests.optimizations;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.KernelRun;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Each kind of index gets a kernel without checks when its arrays just fit, and the JVM's fault when they do not. */
class CheckTest {
    private static final String AHEAD = "checks in a launch of their own";
    private static final int SIDE = 37;

    private static void assertUnchecked(KernelRun run) {
        run.check();
        String kernel = run.loweredKernel();
        assertTrue(kernel.contains("store "), kernel);
        assertFalse(kernel.contains(" check "), kernel);
    }

    private static void convolve(int[] a, int[] b, int[] out) {
        for (@Parallel int i = 0; i < out.length; i++) {
            for (int k = 0; k < i; k++) {
                out[i] += a[k] * b[i - k - 1];
            }
        }
    }

    @Test
    void aDifferenceOfOrderedCounters() {
        assertUnchecked(kernel(CheckTest::convolve, ints(SIDE), ints(SIDE - 1), new int[SIDE]));
        kernel(CheckTest::convolve, ints(SIDE), ints(SIDE - 2), new int[SIDE]).checkFault();
    }

    private static void band(int[] diagonals, int[] out, int reach) {
        for (@Parallel int i = 0; i < out.length; i++) {
            for (int j = Math.max(0, i - reach); j < Math.min(out.length, i + reach + 1); j++) {
                out[i] += diagonals[j - i + reach];
            }
        }
    }

    @Test
    void aBandBetweenTwoClamps() {
        assertUnchecked(kernel(CheckTest::band, ints(7), new int[SIDE], 3));
        kernel(CheckTest::band, ints(6), new int[SIDE], 3).checkFault();
    }

    private static void upperTriangle(int[] out, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            for (@Parallel int j = i; j < n; j++) {
                out[i * n + j] = i - j;
            }
        }
    }

    @Test
    void aParallelLoopFromAnOuterCounter() {
        assertUnchecked(kernel(CheckTest::upperTriangle, new int[SIDE * SIDE], SIDE));
        kernel(CheckTest::upperTriangle, new int[SIDE * SIDE - 1], SIDE).checkFault();
    }

    private static void antiDiagonal(int[] cells, int n) {
        for (@Parallel int i = n - 1; i >= 0; i--) {
            cells[i * n + n - 1 - i] = i;
        }
    }

    @Test
    void aCounterThatIsAddedAndSubtracted() {
        assertUnchecked(kernel(CheckTest::antiDiagonal, new int[SIDE * SIDE - SIDE + 1], SIDE));
        kernel(CheckTest::antiDiagonal, new int[SIDE * SIDE - SIDE], SIDE).checkFault();
    }

    private static void nearest(int[] points, int[] labels, int[] out, int count) {
        for (@Parallel int i = 0; i < out.length; i++) {
            int best = 0;
            int least = Integer.MAX_VALUE;
            for (int c = 0, at = i * count; c < count; c++, at++) {
                if (points[at] < least) {
                    least = points[at];
                    best = c;
                }
            }
            out[i] = labels[best];
        }
    }

    @Test
    void aCursorAndThePlaceOfAMinimum() {
        int[] falling = IntStream.range(0, 5 * SIDE).map(i -> -i).toArray();
        assertUnchecked(kernel(CheckTest::nearest, falling, ints(5), new int[SIDE], 5));
        kernel(CheckTest::nearest, falling, ints(4), new int[SIDE], 5).checkFault();
        kernel(CheckTest::nearest, ints(5 * SIDE - 1), ints(5), new int[SIDE], 5).checkFault();
    }

    private static void resample(int[] in, int[] out, float scale) {
        for (@Parallel int i = 0; i < out.length; i++) {
            out[i] = in[(int) ((i + 0.5f) * scale)];
        }
    }

    @Test
    void aPositionThatIsScaledAsAFloat() {
        assertUnchecked(kernel(CheckTest::resample, ints(SIDE), new int[100], SIDE / 100f));
        kernel(CheckTest::resample, ints(SIDE - 1), new int[100], SIDE / 100f).checkFault();
        kernel(CheckTest::resample, ints(SIDE), new int[100], Float.NaN).check();
        kernel(CheckTest::resample, ints(SIDE), new int[100], -1f).checkFault();
    }

    private static void gatheredRows(int[] order, float[] a, float[] x, float[] y) {
        for (@Parallel int i = 0; i < order.length; i++) {
            float sum = 0;
            for (int j = 0; j < x.length; j++) {
                sum += a[order[i] * x.length + j] * x[j];
            }
            y[i] = sum;
        }
    }

    @Test
    void aGatheredRowIsCheckedBeforeTheKernel() {
        int[] order = IntStream.range(0, 300).map(i -> i * 7 % 50).toArray();
        KernelRun run = kernel(CheckTest::gatheredRows, order, floats(50 * 100 + 30), floats(100), new float[300]);
        run.optimized(AHEAD, true).withPlan(plan -> {
            plan.check();
            order[250] = -1;
            plan.checkFault();
            // This row starts within the array.
            order[120] = 50;
            plan.checkFault();
            // The product wraps round to a row that exists.
            order[120] = 0;
            order[250] = 1 << 30;
            plan.check();
        });
    }

    private static void embed(int[] tokens, float[][] table, float[][] out) {
        for (@Parallel int i = 0; i < tokens.length; i++) {
            for (@Parallel int j = 0; j < out[i].length; j++) {
                out[i][j] = table[tokens[i]][j];
            }
        }
    }

    @Test
    void soIsALookupThatAParallelLoopShares() {
        int[] tokens = IntStream.range(0, 200).map(i -> i % 3).toArray();
        float[][] table = {floats(128), floats(128), floats(128)};
        kernel(CheckTest::embed, tokens, table, new float[200][128]).optimized(AHEAD, true).withPlan(plan -> {
            plan.check();
            tokens[150] = 4;
            tokens[70] = 3;
            plan.checkFault();
        });
    }

    private static void attend(int[] position, float[] keys, float[] out, int depth) {
        for (@Parallel int h = 0; h < out.length; h++) {
            float sum = 0;
            for (int t = 0; t <= position[0]; t++) {
                for (int d = 0; d < depth; d++) {
                    sum += keys[(t * out.length + h) * depth + d];
                }
            }
            out[h] = sum;
        }
    }

    @Test
    void soIsALengthThatIsReadFromAnArray() {
        int[] position = {9};
        kernel(CheckTest::attend, position, floats(10 * 16 * 64), new float[16], 64).optimized(AHEAD, true)
                .withPlan(plan -> {
                    plan.check();
                    position[0] = 10;
                    plan.checkFault();
                });
    }

    @Test
    void aGatherInTheInnerLoopIsNotReadTwice() {
        kernel((columns, x, y) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                for (int k = 0; k < 100; k++) {
                    y[i] += x[columns[i * 100 + k]];
                }
            }
        }, new int[300 * 100], new float[] {1.5f}, floats(300)).optimized(AHEAD, false).check();
    }
}
