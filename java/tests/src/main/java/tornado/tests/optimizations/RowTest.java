package tornado.tests.optimizations;

import static tornado.tests.harness.Data.doubles;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.wholeFloats;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import tornado.cuda.FastMath;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Rows that a team of threads shares are still folded from left to right. */
class RowTest {
    private static final String SHARED = "shared rows";
    private static final String SEGMENTS = "shared segments";
    private static final String REORDERING = "reordering at RowTest.java";

    private static void multiply(float[] matrix, float[] x, float[] y) {
        for (@Parallel int i = 0; i < y.length; i++) {
            float sum = y[i];
            for (int j = 0; j < x.length; j++) {
                sum += matrix[i * x.length + j] * x[j];
            }
            y[i] = sum;
        }
    }

    @ParameterizedTest
    @CsvSource({"64, 512", "37, 600", "70, 333", "1, 32"})
    void anyShape(int rows, int columns) {
        kernel(RowTest::multiply, floats(rows * columns), floats(columns), floats(rows)).optimizedOnGpu(SHARED).check();
    }

    /** NVRTC reads the last three weights with one load of four, which ends beyond the array. */
    @Test
    void aLoadThatIsWidenedOverTheEndIsNoFault() {
        kernel((matrix, weights, out) -> {
            for (@Parallel int i = 0; i < 93; i++) {
                int total = 0;
                for (int j = 0; j < weights.length; j++) {
                    total += matrix[i * weights.length + j] + 1 + weights[j];
                }
                for (int j = 0; j < weights.length; j++) {
                    total += out[j * 93 + i];
                    out[j * 93 + i] = total;
                }
            }
        }, ints(93 * 15), ints(15), ints(93 * 15)).check();
    }

    @Test
    void aSumMayBeReassociated() {
        kernel(RowTest::multiply, wholeFloats(37 * 300), wholeFloats(300), new float[37])
                .with("tornado.reassociate", "true").optimizedOnGpu(SHARED).check();
    }

    @FastMath
    private static void multiplyFast(float[] matrix, float[] x, float[] y) {
        multiply(matrix, x, y);
    }

    @Test
    void onlyFastMathLetsATeamShareASum() {
        kernel(RowTest::multiply, floats(37 * 300), floats(300), new float[37]).optimizedOnGpu(REORDERING).check();
        kernel(RowTest::multiplyFast, wholeFloats(37 * 300), wholeFloats(300), new float[37]).optimizedOnGpu(SHARED)
                .optimized(REORDERING, false).check();
    }

    private static void normalise(float[] data, int rows, int columns) {
        for (@Parallel int i = 0; i < rows; i++) {
            float most = Float.NEGATIVE_INFINITY;
            for (int j = 0; j < columns; j++) {
                most = Math.max(most, data[i * columns + j]);
            }
            float sum = 1;
            for (int j = 0; j < columns; j++) {
                data[i * columns + j] -= most;
                sum = sum * 0.5f + data[i * columns + j] + most;
            }
            for (int j = 0; j < columns; j++) {
                data[i * columns + j] /= sum;
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"16, 1024, rows in registers", "43, 96, rows in registers", "21, 203, shared rows"})
    void severalLoopsUpdateARowInPlace(int rows, int columns, String optimization) {
        kernel(RowTest::normalise, floats(rows * columns), rows, columns).optimizedOnGpu(optimization).check();
    }

    @Test
    void theFirstOfEqualMaximaWins() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int best = 0;
                int most = Integer.MIN_VALUE;
                for (int j = 0; j < 500; j++) {
                    int value = in[i * 500 + j];
                    if (value > most) {
                        most = value;
                        best = j;
                    }
                }
                out[i] = best;
            }
        }, ints(50 * 500), new int[50]).optimizedOnGpu(SHARED).check();
    }

    @Test
    void allRowsReadOneArray() {
        kernel((points, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                float sum = 0;
                for (int j = 0; j < out.length; j++) {
                    sum += (points[2 * j] - points[2 * i]) * points[2 * j + 1];
                }
                out[i] = sum;
            }
        }, floats(600), new float[300]).optimizedOnGpu("common operands").check();
    }

    @Test
    void fewRowsOfMuchArithmetic() {
        kernel((in, out) -> {
            for (@Parallel int k = 0; k < out.length; k++) {
                double sum = 0;
                for (int t = 0; t < in.length; t++) {
                    double angle = in[t] * k;
                    sum += 4 + Math.sin(angle) - 2 * Math.cos(angle);
                }
                out[k] = sum;
            }
        }, doubles(75), new double[150]).within(8).optimizedOnGpu("sincos").optimizedOnGpu(SHARED).check();
    }

    private static void causalSoftmax(float[] scores, int heads, int n) {
        for (@Parallel int h = 0; h < heads; h++) {
            for (@Parallel int i = 0; i < n; i++) {
                int start = (h * n + i) * n;
                float most = Float.NEGATIVE_INFINITY;
                for (int j = 0; j <= i; j++) {
                    most = Math.max(most, scores[start + j]);
                }
                float sum = 0;
                for (int j = 0; j <= i; j++) {
                    scores[start + j] = 1 / (1 + most - scores[start + j]);
                    sum += scores[start + j];
                }
                for (int j = 0; j <= i; j++) {
                    scores[start + j] /= sum;
                }
            }
        }
    }

    @Test
    void causalRowsOfSeveralHeads() {
        kernel(RowTest::causalSoftmax, floats(3 * 75 * 75), 3, 75).optimizedOnGpu("rows in registers").check();
    }

    @Test
    void rowsOfATriangleTakeSeveralSteps() {
        kernel((a, x, y) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                double sum = x[i];
                for (int k = y.length - 1; k > i; k--) {
                    sum -= a[i * y.length + k] * x[k];
                }
                y[i] = sum;
            }
        }, doubles(301 * 301), doubles(301), new double[301]).optimizedOnGpu(SHARED).check();
    }

    @Test
    void onlySomeRowsWalk() {
        kernel((a, lengths, y) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                float sum = 1;
                if (lengths[i] % 3 != 0) {
                    for (int j = 0; j < (lengths[i] & 255) + 40; j++) {
                        sum = sum * 0.5f + a[i * 300 + j];
                    }
                }
                y[i] = sum;
            }
        }, floats(70 * 300), ints(70), new float[70]).optimizedOnGpu(SHARED).check();
    }

    @Test
    void aColumnIsWalkedTwice() {
        kernel((table, mean, spread) -> {
            for (@Parallel int j = 0; j < mean.length; j++) {
                double sum = 0;
                int positive = 0;
                for (int i = 0; i < 141; i++) {
                    sum += table[i * mean.length + j];
                }
                mean[j] = sum / 141;
                for (int i = 0; i < 141; i++) {
                    positive += table[i * mean.length + j] > mean[j] ? 1 : 0;
                }
                spread[j] = positive;
            }
        }, doubles(141 * 45), new double[45], new int[45]).optimizedOnGpu(SHARED).check();
    }

    @Test
    void recurrencesRunBothWaysAlongARow() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < 37; i++) {
                for (int j = 1; j < 333; j++) {
                    out[i * 333 + j] = 0.5f * out[i * 333 + j - 1] + in[i * 333 + j];
                }
                float last = 0;
                for (int j = 332; j >= 0; j--) {
                    last = in[i * 333 + j] - 0.25f * last;
                    out[i * 333 + j] += last;
                }
            }
        }, floats(37 * 333), floats(37 * 333)).optimizedOnGpu(SHARED).check();
    }

    private static void multiplyBlocks(byte[] weights, float[] scales, float[] x, float[] y) {
        int blocks = x.length / 32;
        for (@Parallel int i = 0; i < y.length; i++) {
            float sum = 0;
            for (int b = 0; b < blocks; b++) {
                float part = 0;
                for (int k = 0; k < 32; k++) {
                    part += weights[(i * blocks + b) * 32 + k] * x[b * 32 + k];
                }
                sum += scales[i * blocks + b] * part;
            }
            y[i] = sum;
        }
    }

    @Test
    void rowsOfBlocks() {
        byte[] weights = new byte[41 * 19 * 32];
        for (int i = 0; i < weights.length; i++) {
            weights[i] = (byte) (i * 37 / 5);
        }
        kernel(RowTest::multiplyBlocks, weights, floats(41 * 19), floats(19 * 32), new float[41])
                .optimizedOnGpu(SHARED).check();
    }

    @Test
    void aGroupTakesThePlaceOfOneThread() {
        kernel((lower, x) -> {
            for (@Parallel int i = 0; i < x.length; i++) {
                x[i] *= 2;
            }
            for (int i = 0; i < x.length; i++) {
                double rest = x[i];
                for (int j = 0; j < i; j++) {
                    rest -= lower[i * x.length + j] * x[j] / x.length;
                }
                x[i] = rest;
            }
        }, doubles(150 * 150), doubles(150)).optimizedOnGpu(SHARED).check();
    }

    private static void attend(float[] q, float[] k, float[] v, float[] out, int n, int causal) {
        for (@Parallel int i = 0; i < n; i++) {
            float[] scores = new float[600];
            float sum = 0;
            if (causal > 0) {
                for (int j = 0; j <= i; j++) {
                    float score = 0;
                    for (int d = 0; d < 24; d++) {
                        score += q[i * 24 + d] * k[j * 24 + d];
                    }
                    scores[j] = score * score;
                    sum += scores[j];
                }
            }
            for (int d = 0; d < 24; d++) {
                float value = 0;
                for (int j = 0; j < n; j++) {
                    value += scores[j] * v[j * 24 + d];
                }
                out[i * 24 + d] = value / sum;
            }
        }
    }

    @Test
    void aPrivateArrayPassesBetweenLoops() {
        kernel(RowTest::attend, floats(70 * 24), floats(70 * 24), floats(70 * 24), new float[70 * 24], 70, 1)
                .optimizedOnGpu(SHARED).check();
    }

    @Test
    void aGuardedTermIsComputedByTheTeam() {
        kernel((a, b, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                float sum = 0;
                for (int j = 0; j < 203; j++) {
                    if (a[i * 203 + j] > 0) {
                        sum += b[i * 203 + j] / a[i * 203 + j];
                        b[i * 203 + j] = 0;
                    }
                }
                out[i] = sum;
            }
        }, floats(45 * 203), floats(45 * 203), new float[45]).optimizedOnGpu(SHARED).check();
    }

    @Test
    void aGatherAlongARowFaultsInOrder() {
        int[] columns = new int[70 * 150];
        for (int k = 0; k < columns.length; k++) {
            columns[k] = k * 7 % 100;
        }
        kernel((at, values, x, y) -> {
            for (@Parallel int i = 0; i < y.length; i++) {
                float sum = 0;
                for (int j = 0; j < 150; j++) {
                    sum += values[i * 150 + j] * x[at[i * 150 + j]];
                }
                y[i] = sum;
            }
        }, columns, floats(columns.length), floats(100), new float[70]).optimizedOnGpu(SHARED).withPlan(plan -> {
            plan.check();
            columns[41 * 150 + 3] = -4;
            columns[40 * 150 + 149] = 101;
            columns[40 * 150 + 140] = 100;
            plan.checkFault();
        });
    }

    @Test
    void segmentsAreAddedToTheirElements() {
        int[] starts = new int[202];
        for (int row = 0; row < 201; row++) {
            starts[row + 1] = starts[row] + row % 9;
        }
        int[] columns = new int[starts[201]];
        for (int k = 0; k < columns.length; k++) {
            columns[k] = k * 7 % 100;
        }
        kernel((from, at, x, y) -> {
            for (@Parallel int row = 0; row < y.length; row++) {
                for (int k = from[row]; k < from[row + 1]; k++) {
                    y[row] += x[at[k]];
                }
            }
        }, starts, columns, floats(100), floats(201)).optimizedOnGpu(SEGMENTS).withPlan(plan -> {
            plan.check();
            columns[starts[170] + 1] = 100;
            plan.checkFault();
        });
    }

    private static void sparse(int[] starts, int[] columns, float[] values, float[] x, float[] y) {
        for (@Parallel int row = 0; row < y.length; row++) {
            float sum = 0;
            for (int k = starts[row]; k < starts[row + 1]; k++) {
                sum += values[k] * x[columns[k]];
            }
            y[row] = sum;
        }
    }

    @Test
    void segmentsOfAnyLengthAndBadOnes() {
        int[] starts = new int[301];
        for (int row = 0; row < 300; row++) {
            starts[row + 1] = starts[row] + (row == 140 ? 6000 : row % 23);
        }
        int[] columns = new int[starts[300]];
        for (int k = 0; k < columns.length; k++) {
            columns[k] = k * 7 % 100;
        }
        float[] x = floats(100);
        kernel(RowTest::sparse, starts, columns, floats(columns.length), x, new float[300]).optimizedOnGpu(SEGMENTS)
                .withPlan(plan -> {
                    plan.check();
                    starts[20] = starts[60];
                    starts[128] = 5;
                    plan.check();
                    columns[starts[250] + 1] = -4;
                    columns[starts[200] + 2] = 100;
                    plan.checkFault();
                    starts[9] = Integer.MIN_VALUE;
                    plan.checkFault();
                });
    }
}
