package tornado.tests.optimizations;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.WorkerGrid;

/** The CPU device runs a group as loops between its barriers, and each thread keeps what is its own. */
class PhaseTest {
    private static final String PHASES = "barrier phases";
    private static final int ROUNDS = 5;
    private final KernelContext context = new KernelContext();

    /** Hands the values round the group, while an index, a flag, a long and a private array stay with their thread. */
    private static void rotate(KernelContext c, int[] data, int[] rounds) {
        int[] ring = c.allocateIntLocalArray(128);
        int[] seen = new int[3];
        int value = data[c.globalIdx];
        boolean wasOdd = value % 2 != 0;
        long total = 0;
        int place = c.localIdx;
        for (int round = 0; round < rounds[0]; round++, place += 2) {
            ring[c.localIdx] = value;
            c.localBarrier();
            value = ring[(c.localIdx + 1) % c.localGroupSizeX];
            c.localBarrier();
            seen[value & 1] += place;
            total += value;
        }
        if (wasOdd) {
            return;
        }
        data[c.globalIdx] = (int) total + 1000 * seen[0] - seen[1];
    }

    private static void rotateInJava(int[] data, int size) {
        int[] before = data.clone();
        Arrays.setAll(data, i -> {
            int result = 0;
            for (int round = 0; round < ROUNDS; round++) {
                int value = before[i - i % size + (i + round + 1) % size];
                result += value + ((value & 1) == 0 ? 1000 : -1) * (i % size + 2 * round);
            }
            return before[i] % 2 != 0 ? before[i] : result;
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 13, 64, 100})
    void threadsKeepTheirOwnValues(int size) {
        int[] data = Arrays.stream(ints(3 * size)).map(value -> size == 1 ? 2 * value + 2 : value).toArray();
        kernel(PhaseTest::rotate, context, data, new int[] {ROUNDS}).on(grid(3 * size, size))
                .expecting(() -> rotateInJava(data, size)).optimizedOnCpu(PHASES, true).check();
    }

    @Test
    void theSizeOfAGroupMayChange() {
        int[] data = ints(96);
        WorkerGrid workers = grid(96, 32);
        kernel(PhaseTest::rotate, context, data, new int[] {ROUNDS}).on(workers)
                .expecting(() -> rotateInJava(data, (int) workers.getLocalWork()[0]))
                .optimizedOnCpu("fixed group size", true).withPlan(plan -> {
                    plan.check();
                    workers.setLocalWork(12, 1, 1);
                    plan.check();
                });
    }

    @Test
    void threadsThatEndBeforeABarrierNeedStacksOfTheirOwn() {
        int[] data = ints(80);
        kernel((KernelContext c, int[] out) -> {
            if (c.localIdx >= 30) {
                return;
            }
            c.localBarrier();
            out[c.globalIdx] = 1;
        }, context, data).on(grid(80, 40)).expecting(() -> {
            Arrays.fill(data, 0, 30, 1);
            Arrays.fill(data, 40, 70, 1);
        }).optimizedOnCpu(PHASES, false).check();
    }

    @Test
    void theFirstThreadToFaultBeforeABarrierIsReportedEvenIfItGetsThereLater() {
        int[] first = new int[40];
        int[] second = new int[40];
        first[30] = 130;
        second[4] = 104;
        kernel((KernelContext c, int[] early, int[] late, int[] out) -> {
            out[early[c.localIdx]] = 1;
            for (int round = 0; round < out.length; round++) {
                out[late[c.localIdx]] = 1;
                c.localBarrier();
            }
        }, context, first, second, new int[2]).on(grid(40, 40)).optimizedOnCpu(PHASES, true).withPlan(plan -> {
            String message = plan.run().thrown().getMessage();
            assertTrue(message.startsWith("Index 104 out of bounds for length 2"), message);
        });
    }
}
