package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.intArray;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.Lines;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** A loop whose iterations provably depend on each other runs in order, gives the JVM's answer, and says so. */
class DependenceTest {
    @Test
    void breakLeavesTheLoop() {
        String line = Lines.below(4);
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 95) {
                    break;
                }
                out[i] = i + 1;
            }
        }, ints(N), new int[N]).inOrder(line, "continue").check();
    }

    @Test
    void returnLeavesTheLoop() {
        String line = Lines.below(4);
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 95) {
                    return;
                }
                out[i] = i + 1;
            }
            out[0] = -1;
        }, ints(N), new int[N]).inOrder(line, "continue").check();
    }

    @Test
    void labelledContinueLeavesTheInnerLoop() {
        kernel((in, out) -> {
            rows:
            for (@Parallel int y = 0; y < 10; y++) {
                for (@Parallel int x = 0; x < 30; x++) {
                    if (in[y * 30 + x] > 80) {
                        continue rows;
                    }
                    out[y * 30 + x] = 1;
                }
            }
        }, ints(N), new int[N]).inOrder("DependenceTest.java:", "continue").check();
    }

    @Test
    void runningTotal() {
        kernel((in, out) -> {
            int total = 0;
            for (@Parallel int i = 0; i < in.length; i++) {
                total += in[i];
                out[i] = total;
            }
        }, ints(N), new int[N]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void valueUsedAfterTheLoop() {
        kernel((in, out) -> {
            int last = -1;
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 50) {
                    last = i;
                }
            }
            out[0] = last;
        }, ints(N), new int[1]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void readsThePreviousElement() {
        kernel(data -> {
            for (@Parallel int i = 1; i < data.length; i++) {
                data[i] += data[i - 1];
            }
        }, ints(N)).inOrder("DependenceTest.java:").check();
    }

    @Test
    void readsTheNextElement() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.getSize() - 1; i++) {
                data.set(i, data.get(i + 1));
            }
        }, intArray(N)).inOrder("DependenceTest.java:").check();
    }

    @Test
    void accumulatesWithoutReduce() {
        kernel((in, sum) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                sum[0] += in[i];
            }
        }, floats(N), new float[1]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void dependenceOnlyThroughAnAlias() {
        int[] data = ints(N);
        kernel((in, out) -> {
            for (@Parallel int i = 1; i < in.length; i++) {
                out[i] = in[i - 1] + 1;
            }
        }, data, data).inOrder("DependenceTest.java:").check();
    }

    private static final class Generator {
        private int state = 1;

        int next() {
            state = state * 1103515245 + 12345;
            return state;
        }
    }

    @Test
    void objectCarriesStateBetweenIterations() {
        kernel(out -> {
            Generator generator = new Generator();
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = generator.next();
            }
        }, new int[N]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void privateArrayCarriesStateBetweenIterations() {
        kernel((in, out) -> {
            int[] seen = new int[4];
            for (@Parallel int i = 0; i < in.length; i++) {
                out[i] = seen[in[i] & 3]++;
            }
        }, ints(N), new int[N]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void inductionVariableChangedInTheBody() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                out[i] = 1;
                i += in[i] & 3;
            }
        }, ints(N), new int[N]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void geometricStep() {
        kernel(out -> {
            for (@Parallel int i = 1; i < out.length; i *= 2) {
                out[i] = i;
            }
        }, new int[N]).inOrder("DependenceTest.java:").check();
    }

    @Test
    void interleavedElementsAreIndependent() {
        kernel(data -> {
            for (@Parallel int i = 0; i < data.length / 2; i++) {
                data[2 * i] = data[2 * i + 1];
            }
            for (@Parallel int i = 1; i < data.length; i += 2) {
                data[i] += data[i - 1];
            }
            for (@Parallel int i = 0; i < 100; i++) {
                data[i] += data[i + 100];
            }
        }, ints(N)).check();
    }
}
