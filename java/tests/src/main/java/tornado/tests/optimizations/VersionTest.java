package tornado.tests.optimizations;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** What the host tests once in place of every thread, and what happens when that test fails. */
class VersionTest {
    private static final String HOISTED = "checks on the host";

    private static final class Window {
        int offset;
        int step = 1;
    }

    private static void shifted(int[] in, int[] out, Window window) {
        for (@Parallel int i = 0; i < out.length; i++) {
            out[i] = in[i * window.step + window.offset];
        }
    }

    @Test
    void aChangedArgumentGetsTheGeneralKernel() {
        Window window = new Window();
        kernel(VersionTest::shifted, ints(4096), new int[2048], window).optimized(HOISTED, true).withPlan(plan -> {
            plan.check();
            window.offset = 3;
            plan.check();
            window.offset = 2049;
            plan.checkFault();
            window.offset = -1;
            plan.checkFault();
            window.offset = 2048;
            plan.check();
        });
    }

    @Test
    void anIndexThatWrapsAroundIsStillChecked() {
        Window window = new Window();
        kernel(VersionTest::shifted, ints(16), new int[5], window).withPlan(plan -> {
            plan.check();
            // The first and the last index are both 0.
            window.step = 1 << 30;
            plan.checkFault();
        });
    }

    @Test
    void guardsAndClampsKeepIndicesInBounds() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                int left = i == 0 ? 0 : in[i - 1];
                out[i] = left + in[Math.min(i + 2, out.length - 1)] + in[i % 7] + in[i / 2];
            }
        }, ints(N), new int[N]).optimized(HOISTED, true).check();
    }

    @Test
    void anIndexFromTheDataStaysChecked() {
        int[] indices = new int[N];
        indices[N / 2] = N;
        kernel((in, at, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = in[at[i]];
            }
        }, ints(N), indices, new int[N]).checkFault();
    }

    private static void reverseGroups(KernelContext context, int[] data) {
        int[] tile = context.allocateIntLocalArray(64);
        tile[context.localIdx] = data[context.globalIdx];
        context.localBarrier();
        data[context.globalIdx] = tile[context.localGroupSizeX - 1 - context.localIdx];
    }

    @Test
    void theHostSeesTheGrid() {
        int[] data = ints(256);
        kernel(VersionTest::reverseGroups, new KernelContext(), data).on(grid(256, 64)).expecting(() -> {
            int[] old = data.clone();
            for (int i = 0; i < data.length; i++) {
                data[i] = old[i ^ 63];
            }
        }).optimized(HOISTED, true).check();
    }

    @Test
    void theContiguousLoopGoesInnermost() {
        kernel((in, out) -> {
            for (@Parallel int x = 0; x < 50; x++) {
                for (@Parallel int y = 0; y < 30; y++) {
                    out[y * 50 + x] = in[y * 50 + x] * x - y;
                }
            }
        }, floats(1500), new float[1500]).optimized("loop interchange", true).check();
    }

    @Test
    void anElementIsAccumulatedInARegister() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                for (int k = 0; k < 20; k++) {
                    out[i] += in[k * out.length + i];
                }
            }
        }, floats(20 * N), floats(N)).optimized("accumulators in registers", true).check();
    }

    @Test
    void aKernelLoadsWhatTheHostWouldOnlyPassOn() {
        kernel((scale, data) -> {
            int factor = scale[1] * 3;
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] *= factor;
            }
        }, new int[] {5, 7}, ints(N)).optimized("loads in kernels", true).check();
    }

    @Test
    void anElementThatTheLoopOverwritesIsLoadedBeforeIt() {
        kernel(data -> {
            int first = data[0];
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] += first + 1;
            }
        }, ints(N)).optimized("loads in kernels", false).check();
    }
}
