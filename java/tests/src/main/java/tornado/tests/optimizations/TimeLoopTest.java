package tornado.tests.optimizations;

import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Kernels that a sequential loop launches again and again. */
class TimeLoopTest {
    private static final String TURNS = "a kernel for each turn of swapped arrays";

    private static void eliminate(int[] a, int n, int pitch) {
        for (int k = 0; k < n; k++) {
            for (@Parallel int i = k + 1; i < n; i++) {
                for (int j = k + 1; j < n; j++) {
                    a[i * pitch + j] -= a[i * pitch + k] * a[k * pitch + j];
                }
            }
        }
    }

    @Test
    void anEliminationIsParallelOnlyWhileItsRowsAreApart() {
        kernel(TimeLoopTest::eliminate, ints(20 * 20), 20, 20).optimized("checks on the host", true).check();
        kernel(TimeLoopTest::eliminate, ints(20 * 20), 20, 12).inOrder().check();
        kernel(TimeLoopTest::eliminate, ints(20 * 20 - 1), 20, 20).checkFault();
    }

    @Test
    void aLateStepThatLeavesTheArrayFaults() {
        kernel((in, out) -> {
            for (int t = 0; t < 10; t++) {
                for (@Parallel int i = 0; i < out.length; i++) {
                    out[i] += in[i + t];
                }
            }
        }, ints(108), new int[100]).checkFault();
    }

    @Test
    void twoArraysAreSwapped() {
        kernel((a, b) -> {
            float[] from = a;
            float[] to = b;
            for (int t = 0; t < 7; t++) {
                for (@Parallel int i = 1; i < a.length - 1; i++) {
                    to[i] = (from[i - 1] + from[i + 1]) / 2;
                }
                float[] old = from;
                from = to;
                to = old;
            }
        }, floats(300), floats(300)).optimized(TURNS, true).check();
    }

    @Test
    void threeMatricesAreRotated() {
        int[][][] fields = {{ints(40), ints(40)}, {ints(40), ints(40)}, {ints(40), ints(40)}};
        kernel((a, b, c) -> {
            int[][] before = a;
            int[][] now = b;
            int[][] next = c;
            for (int t = 0; t < 8; t++) {
                for (@Parallel int i = 0; i < 2; i++) {
                    for (@Parallel int j = 1; j < 40; j++) {
                        next[i][j] = 2 * now[i][j - 1] - before[i][j];
                    }
                }
                int[][] oldest = before;
                before = now;
                now = next;
                next = oldest;
            }
        }, fields[0], fields[1], fields[2]).optimized(TURNS, true).check();
    }

    @Test
    void aTurnThatWasNotForeseenGetsTheGeneralKernel() {
        kernel((a, b, c) -> {
            for (int t = 0; t < 12; t++) {
                int[] to = t == 0 ? c : t % 2 == 0 ? a : b;
                for (@Parallel int i = 0; i < a.length; i++) {
                    to[i] += t;
                }
            }
        }, ints(50), ints(50), ints(50)).optimized(TURNS, true).check();
    }
}
