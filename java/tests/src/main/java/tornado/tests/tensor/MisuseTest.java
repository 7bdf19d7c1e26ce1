package tornado.tests.tensor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Kernels.kernel;
import static uk.ac.manchester.tornado.api.enums.MMAShape.M16N8K16;
import static uk.ac.manchester.tornado.api.enums.MMAShape.M16N8K32;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;

import tornado.tests.harness.KernelRun;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** What would be undefined in CUDA is an exception. */
class MisuseTest extends TensorFixture {
    private static final int ONES = 0x3C003C00;

    private final FloatArray out = new FloatArray(128);

    /** Threads from {@code settings[0]} on return early, and each loads from the offset in {@code offsets}. */
    private static void square(KernelContext context, IntArray settings, IntArray offsets, FloatArray out) {
        int[] tile = context.allocateIntLocalArray(256);
        for (int i = context.localIdx; i < 256; i += context.localGroupSizeX) {
            tile[i] = ONES;
        }
        context.localBarrier();
        if (context.localIdx >= settings.get(0)) {
            return;
        }
        HalfFloat[] a = context.mmaLoadA(tile, 16, offsets.get(context.localIdx));
        context.mmaStore(context.mma(a, context.mmaLoadB(tile, 16), context.mmaFragment(0), M16N8K16), out, 0, 0, 8);
    }

    private static void squareFp8(KernelContext context, FloatArray out) {
        byte[] zeros = new byte[16];
        context.mmaStore(context.mmaFP8E4M3(zeros, zeros, context.mmaFragment(1), M16N8K32), out, 0, 0, 8);
    }

    private KernelRun square(int threads, int active, IntArray offsets) {
        return kernel(MisuseTest::square, CONTEXT, IntArray.fromElements(active), offsets, out)
                .on(grid(threads, threads));
    }

    private static void assertFails(KernelRun run, Class<? extends Throwable> type, String message) {
        Throwable thrown = assertInstanceOf(type, thrownBy(run));
        assertTrue(thrown.getMessage().contains(message), thrown::getMessage);
        assertTrue(KernelRun.sourceOf(thrown).startsWith("MisuseTest.java:"), KernelRun.sourceOf(thrown));
    }

    @Test
    void wholeWarpsMayLeave() {
        for (int threads : new int[] {64, 48}) {
            out.clear();
            execute(square(threads, 32, new IntArray(64)));
            assertEquals(16, out.get(127));
        }
    }

    /** The sanitizer would report the early return itself. */
    @Test
    void aWarpMustBeWhole() {
        assertFails(square(64, 31, new IntArray(64)).with("tornado.sanitize.checks", "no-warp"),
                IllegalStateException.class, "mmaLoadA needs all 32 threads");
        assertFails(square(48, 48, new IntArray(64)), IllegalStateException.class, "mmaLoadA needs all 32 threads");
        assertFails(kernel(MisuseTest::squareFp8, CONTEXT, out), IllegalStateException.class, "needs all 32 threads");
    }

    /** The lanes before it find the warp broken, but that is not the cause. */
    @Test
    void oneLanesBadOffsetIsWhatIsReported() {
        IntArray offsets = new IntArray(32);
        offsets.set(31, 8);
        assertFails(square(32, 32, offsets), IllegalArgumentException.class, "offset 8 of mmaLoadA is not a multiple");
        offsets.set(31, 528);
        assertFails(square(32, 32, offsets), ArrayIndexOutOfBoundsException.class, "259 out of bounds for length 256");
        offsets.set(31, -512);
        assertFails(square(32, 32, offsets), ArrayIndexOutOfBoundsException.class, "-1 out of bounds for length 256");
        offsets.set(31, 512);
        execute(square(32, 32, offsets));
        assertEquals(16, out.get(127));
    }

    @Test
    void aStoreIsChecked() {
        assertFails(kernel((context, c) -> context.mmaStore(context.mmaFragment(1), c, 1, 0, 8), CONTEXT, out)
                .on(grid(32, 32)), IndexOutOfBoundsException.class, "Index 128 out of bounds for length 128");
    }

    @Test
    void argumentsAreChecked() {
        assertFails(kernel(context -> context.mmaInt8(new byte[16], new byte[8], new int[4], M16N8K16), CONTEXT),
                IllegalArgumentException.class, "mmaInt8 has only the shape M16N8K32");
        assertFails(kernel(context -> context.mmaInt8(new byte[8], new byte[8], new int[4], M16N8K32), CONTEXT),
                ArrayIndexOutOfBoundsException.class, "Index 8 out of bounds for length 8");
        kernel(context -> context.asyncCopyWaitGroup(-1), CONTEXT).checkFault();
        kernel((context, tile) -> context.mmaLoadA(tile, 16), CONTEXT, new int[128])
                .checkRefused("mmaLoadA reads only local arrays", "allocate");
    }

    @Test
    void oneJvmThreadIsNoWarp() {
        assertThrows(UnsupportedOperationException.class, () -> squareFp8(CONTEXT, out));
    }

    @Test
    void anOldGpuIsToldWhatItLacks() throws IOException {
        Needs.nvidiaGpu();
        String turing = outputOn("sm_75");
        for (String need : new String[] {"MMA operations, which need sm_80", "FP8 MMA operations, which need sm_89",
            "asynchronous copies, which need sm_80"}) {
            assertTrue(turing.matches("(?s).*TornadoDeviceMMANotSupported: [^\n]* uses " + need + ".*"), turing);
        }
        String ampere = outputOn("sm_86");
        assertTrue(ampere.contains("need sm_89 (Ada) or later, and it is being compiled for sm_86"), ampere);
        assertFalse(ampere.contains("need sm_80"), ampere);
    }

    private static String outputOn(String architecture) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1",
                "-Dtornado.backends=" + TornadoExecutionPlan.DEFAULT_DEVICE.getTornadoVMBackend(),
                "-Dtornado.simulate=" + architecture));
        Stream.of("java.class.path", "tornado.library.dir", "tornado.cuda.nvrtc")
                .filter(name -> System.getProperty(name) != null)
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.add(Main.class.getName());
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    /** The child process. Bail-out is on, and must not apply. */
    static final class Main {
        public static void main(String[] args) {
            MisuseTest test = new MisuseTest();
            Stream.of(test.square(32, 32, new IntArray(32)), kernel(MisuseTest::squareFp8, CONTEXT, test.out),
                    kernel(KernelContext::asyncCopyCommit, CONTEXT))
                    .forEach(run -> run.with("tornado.recover.bailout", "true")
                            .withPlan(execution -> System.out.println(execution.run().thrown())));
        }
    }
}
