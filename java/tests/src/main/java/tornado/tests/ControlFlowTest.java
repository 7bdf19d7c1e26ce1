package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.range;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The control flow that javac produces, inside a parallel loop whose iterations take different paths. */
class ControlFlowTest {
    private static void map(IntUnaryOperator function, int[] in, int[] out) {
        for (@Parallel int i = 0; i < in.length; i++) {
            out[i] = function.applyAsInt(in[i]);
        }
    }

    private static void check(IntUnaryOperator function) {
        kernel(ControlFlowTest::map, function, ints(N), new int[N]).check();
    }

    private static void keepRecent(byte[] bytes, int[] places, long[] out) {
        int[] recent = new int[8];
        for (int i = 0; i < 23; i++) {
            int top = 0;
            for (int k = 0; k < 8; k++) {
                if (bytes[i + k] > 0) {
                    recent[top++] = i - k;
                }
            }
            out[i] += recent[places[i] & 7];
        }
    }

    /** NVRTC 13.0 ended this loop after one iteration. */
    @Test
    void aFixedLoopWithACheckAndNegativeOffsetsRunsToItsEnd() {
        kernel(ControlFlowTest::keepRecent, bytes(N), ints(N), new long[N]).check();
    }

    @Test
    void elseIfChain() {
        check(x -> {
            if (x < -50) {
                return 1;
            } else if (x < 0) {
                x *= 3;
            } else if (x == 7) {
                return -7;
            } else {
                x -= 9;
            }
            return x + 1;
        });
    }

    @Test
    void compoundConditions() {
        check(x -> {
            int result = 0;
            if (x > 0 && x % 2 == 0 || x < -20 && (x % 3 == 0 || !(x % 5 != 0 && x > -90))) {
                result = 1;
            } else if ((x > 10 ? x % 3 == 0 : x % 4 == 0) || x == 1) {
                result = 2;
            }
            return result;
        });
    }

    @Test
    void shortCircuitSkipsEffectsAndFaults() {
        check(x -> {
            int steps = 0;
            boolean taken = x % 4 != 0 && 100 / (x % 4) > ++steps * 40 || (steps += 10) > 10 && steps++ < x;
            return taken ? steps : -steps;
        });
    }

    @Test
    void compoundLoopCondition() {
        check(x -> {
            int k = 0;
            while (k < 20 && (x % 7 != 0 || k < 3) || x == 5 && k < 30) {
                x += k++;
            }
            return x * 100 + k;
        });
    }

    @Test
    void doWhileWithContinue() {
        check(x -> {
            int sum = 0;
            do {
                if (x % 3 == 0) {
                    continue;
                }
                sum += x;
            } while ((x /= 2) != 0);
            return sum;
        });
    }

    @Test
    void loopWithSeveralExits() {
        check(x -> {
            int k = 0;
            for (; k < 12; k++) {
                x = x * 5 + 1;
                if (x % 11 == 0) {
                    x = -x;
                    break;
                }
                if (x % 13 == 0) {
                    return k;
                }
                if (x % 17 == 0) {
                    k += 100;
                    break;
                }
            }
            return x + k;
        });
    }

    @Test
    void labelledJumpsAcrossThreeLoops() {
        check(x -> {
            int sum = 0;
            outer:
            for (int a = 0; a < 4; a++) {
                middle:
                for (int b = 0; b < 4; b++) {
                    for (int c = 0; c < 4; c++) {
                        int pick = (x + a * 7 + b * 3 + c) & 31;
                        if (pick == 0) {
                            break outer;
                        } else if (pick == 5) {
                            continue outer;
                        } else if (pick == 11) {
                            break middle;
                        } else if (pick == 17) {
                            continue middle;
                        }
                        sum += pick;
                    }
                    sum ^= 0x100;
                }
                sum *= 3;
            }
            return sum;
        });
    }

    @Test
    void breakOutOfLabelledBlock() {
        check(x -> {
            done: {
                if (x > 0) {
                    if (x % 2 == 0) {
                        break done;
                    }
                    x += 1000;
                }
                x *= 2;
            }
            return x;
        });
    }

    @Test
    void endlessLoopLeftFromTheMiddle() {
        check(x -> {
            int n = Math.abs(x) + 1;
            int steps = 0;
            while (true) {
                steps++;
                if (n == 1) {
                    return steps;
                }
                n = n % 2 == 0 ? n / 2 : 3 * n + 1;
            }
        });
    }

    @Test
    @SuppressWarnings("fallthrough")
    void denseSwitchFallsThrough() {
        check(x -> {
            switch (x % 6) {
                case 0:
                    x += 5;
                case 1:
                    x *= 2;
                    break;
                default:
                    x = -x;
                case 3:
                case 4:
                    x ^= 9;
            }
            return x;
        });
    }

    @Test
    void sparseSwitchExpression() {
        check(x -> x + switch (x * 1000) {
            case -99000, 4000 -> 1;
            case 0 -> 2;
            case Integer.MIN_VALUE, Integer.MAX_VALUE -> 3;
            case 17000 -> {
                int sum = 0;
                for (int k = 0; k < x; k++) {
                    sum += k;
                }
                yield sum;
            }
            default -> 5;
        });
    }

    @Test
    void switchInLoopContinuesAndBreaksIt() {
        check(x -> {
            int sum = 0;
            scan:
            for (int k = 0; k < 9; k++) {
                switch (x + k * k & 7) {
                    case 0:
                        continue;
                    case 1:
                        break scan;
                    case 2:
                        break;
                    default:
                        sum += k;
                }
                sum *= 2;
            }
            return sum;
        });
    }

    @Test
    void loopCarriedValuesSwap() {
        check(x -> {
            int a = x;
            int b = 1;
            int c = 2;
            for (int k = 0; k < (x & 7); k++) {
                int first = a;
                a = b;
                b = c;
                c = first;
            }
            return a * 10000 + b * 100 + c;
        });
    }

    @Test
    void previousValueOutlivesTheLoop() {
        check(x -> {
            int previous;
            int current = 1;
            do {
                previous = current;
                current += current;
            } while (current < x);
            return previous * 1000 + current;
        });
    }

    @Test
    void operandsAreEvaluatedLeftToRight() {
        check(x -> x++ + ++x * (x = x > 0 ? x - 5 : -x) - x--);
    }

    @Test
    void counterWrapsAround() {
        check(x -> {
            int trips = 0;
            for (int k = Integer.MAX_VALUE - (x & 7); k > 0; k++) {
                trips++;
            }
            for (byte k = (byte) (120 + (x & 3)); k > 0; k += 2) {
                trips += 10;
            }
            return trips;
        });
    }

    @Test
    void finallyRunsOnEveryWayOut() {
        check(x -> {
            int sum = 0;
            for (int k = 0; k < 5; k++) {
                try {
                    if ((x + k & 3) == 0) {
                        continue;
                    }
                    if (x + k > 60) {
                        break;
                    }
                    sum += k;
                } finally {
                    sum *= 2;
                }
            }
            return sum;
        });
    }

    @Test
    void mandelbrot() {
        kernel((out, side) -> {
            for (@Parallel int y = 0; y < side; y++) {
                for (@Parallel int x = 0; x < side; x++) {
                    float re = 0;
                    float im = 0;
                    int k = 0;
                    for (; k < 50 && re * re + im * im <= 4; k++) {
                        float next = re * re - im * im + 3f * x / side - 2;
                        im = 2 * re * im + 2f * y / side - 1;
                        re = next;
                    }
                    out[y * side + x] = (short) k;
                }
            }
        }, new short[37 * 37], 37).check();
    }

    @Test
    void aCounterIsNotBelowANegativeLimit() {
        kernel((data, out, limit) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int sum = 1;
                int count = data[i] & 15;
                for (int k = 0; k < count; k++) {
                    if (k < limit) {
                        sum += data[k];
                    }
                }
                out[i] = sum;
            }
        }, range(64), new int[64], -2).check();
    }

    @Test
    void binarySearchAndForEach() {
        kernel((keys, table, out) -> {
            for (@Parallel int i = 0; i < keys.length; i++) {
                out[i] = Arrays.binarySearch(table, keys[i]);
                for (int entry : table) {
                    out[i] += entry > keys[i] ? 100 : 0;
                }
            }
        }, ints(N), range(40), new int[N]).check();
    }
}
