package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.exceptions.TornadoBailoutRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoInternalError;
import uk.ac.manchester.tornado.api.exceptions.TornadoTaskRuntimeException;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.ByteArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

class PrebuiltTest extends PlanFixture {
    private static final String SCALE = """
            KERNEL(char* from, int factor, char* to) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < sizes[0]) DATA(int, to)[i] = DATA(int, from)[i] * factor;
            }""";

    @TempDir
    Path folder;

    private static AccessorParameters accessors(Access access, Object... objects) {
        AccessorParameters accessors = new AccessorParameters(objects.length);
        for (int i = 0; i < objects.length; i++) {
            accessors.set(i, objects[i], access);
        }
        return accessors;
    }

    /** The kernel, which is named k, starts on line 4. */
    private String file(String kernel) throws IOException {
        return Files.writeString(folder.resolve("my \"kernel\".cu"), """
                #define DATA(type, array) ((type*)(array + 16))
                #define KERNEL(...) \\
                  extern "C" __global__ void k(long* sizes, char* constant, char* local, int* atomics, __VA_ARGS__)
                """ + kernel).toString();
    }

    private TaskGraph graph(String kernel, Object... arguments) throws IOException {
        return new TaskGraph("s").prebuiltTask("t", "k", file(kernel), accessors(Access.READ_WRITE, arguments));
    }

    /** Another test compiles every saved source alone, and some of these need headers or are meant not to compile. */
    @BeforeEach
    void saveNoSources() {
        set("tornado.print.kernel.dir", "");
    }

    @Test
    void sharesBuffersWithGeneratedKernelsAndFollowsItsGrid() throws IOException {
        Needs.nvrtc();
        IntArray from = ints(1, 2, 3, 4, 5);
        IntArray to = ints(9, 9, 9, 9, 9);
        AccessorParameters arguments = accessors(Access.READ_ONLY, new KernelContext(), from, 10, to);
        arguments.set(3, to, Access.WRITE_ONLY);
        WorkerGrid grid = new WorkerGrid1D(3);
        grid.setLocalWork(2, 1, 1);
        TornadoExecutionPlan plan = plan(new TaskGraph("s").transferToDevice(EVERY_EXECUTION, from)
                .task("before", PlanFixture::increment, from).prebuiltTask("t", "k", file(SCALE), arguments)
                .task("after", PlanFixture::increment, to).transferToHost(EVERY_EXECUTION, to))
                .withGridScheduler(new GridScheduler("s.t", grid));
        plan.execute();
        assertHolds(to, 21, 31, 41, 10, 10);
        grid.setGlobalWork(5, 1, 1);
        from.set(0, 7);
        plan.execute();
        assertHolds(to, 81, 31, 41, 51, 61);
    }

    @Test
    void theFileMayComeFromWindows() throws IOException {
        Needs.nvrtc();
        Path file = Path.of(file("KERNEL(char* a) { DATA(int, a)[0] = __LINE__; }  // größe\n"));
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));
        IntArray line = ints(0);
        plan(new TaskGraph("s").prebuiltTask("t", "k", file.toString(), accessors(Access.READ_WRITE, line))
                .transferToHost(EVERY_EXECUTION, line)).execute();
        assertHolds(line, 4);
    }

    @Test
    void takesEveryKindOfScalar() throws IOException {
        Needs.nvrtc();
        double[] out = new double[9];
        plan(graph("""
                #include <cuda_fp16.h>
                KERNEL(bool z, signed char b, short s, unsigned short c, char* out, long i, long j, float f, double d,
                       __half h) {
                  double values[] = {1.0 * z, 1.0 * b, 1.0 * s, 1.0 * c, 1.0 * i, 1.0 * j, f, d, __half2float(h)};
                  for (int n = 0; n < 9; n++) DATA(double, out)[n] = values[n];
                }""", true, (byte) -2, (short) -3, '\uffff', out, -5, 1L << 40, -1.5f, 0.1, new HalfFloat(1f))
                .transferToHost(EVERY_EXECUTION, (Object) out)).execute();
        assertArrayEquals(new double[] {1, -2, -3, 65535, -5, 1L << 40, -1.5, 0.1, 1}, out);
    }

    @Test
    void headersHoldLengthsAndAnArrayCanBePassedTwice() throws IOException {
        Needs.nvrtc();
        ByteArray bytes = new ByteArray(20_003);
        bytes.init((byte) 3);
        IntArray out = ints(0, 0, 0, 0);
        plan(graph("""
                KERNEL(char* bytes, char* heap, char* empty, char* same, char* out) {
                  int length = DATA(int, out)[0] = *(int*)bytes;
                  DATA(int, out)[1] = ((int*)heap)[3];
                  DATA(int, out)[2] = *(int*)empty + 100;
                  DATA(char, bytes)[length - 1] += 4;
                  DATA(int, out)[3] = DATA(char, same)[length - 1];
                }""", bytes, new short[7], new IntArray(0), bytes, out).transferToHost(EVERY_EXECUTION, out, bytes))
                .execute();
        assertHolds(out, 20_003, 7, 100, 7);
        for (int i = 0; i < bytes.getSize(); i++) {
            assertEquals(i == 20_002 ? 7 : 3, bytes.get(i));
        }
    }

    @Test
    void atomicsStartAnewAtEachLaunch() throws IOException {
        Needs.nvrtc();
        IntArray out = ints(0);
        String file = file("KERNEL(char* out) { atomicMax(DATA(int, out), atomicAdd(atomics + 1, 1)); }");
        TornadoExecutionPlan plan = plan(new TaskGraph("s")
                .prebuiltTask("t", "k", file, accessors(Access.READ_WRITE, out), new int[] {0, 100})
                .transferToHost(EVERY_EXECUTION, out))
                .withGridScheduler(new GridScheduler("s.t", new WorkerGrid1D(64)));
        plan.execute();
        plan.execute();
        assertHolds(out, 163);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            KERNEL(char* a) {}                   | k is given 6 arguments
            KERNEL(int a, long n) {}             | parameter 5 of k is given a pointer
            KERNEL(char* a, int n) {}            | parameter 6 of k is given an integer of 64 bits
            KERNEL(char* a, double n) {}         | parameter 6 of k is given an integer of 64 bits
            KERNEL(char* a, long n) { oops(); }  | kernel'.cu(4)
            __global__ void other() {}           | "k" is undefined
            """)
    void aKernelThatDoesNotFitIsRefused(String kernel, String message) throws IOException {
        Needs.nvrtc();
        TornadoExecutionPlan plan = plan(graph(kernel, ints(1), 2L));
        assertMentions(assertThrows(TornadoBailoutRuntimeException.class, plan::execute).getMessage(), "s.t", message);
    }

    @Test
    void theCpuDevicePointsToTheSimulator() throws IOException {
        assumeFalse(Needs.isOnNvidias());
        set("tornado.recover.bailout", "true");
        TornadoExecutionPlan plan = plan(graph(SCALE, ints(1), 2, ints(0)));
        assertMentions(assertThrows(TornadoBailoutRuntimeException.class, plan::execute).getMessage(),
                "s.t", "CUDA C", "--simulate");
    }

    @Test
    void badArgumentsAndFilesAreNamed() {
        assertMentions(assertThrows(TornadoTaskRuntimeException.class, () -> graph(SCALE, 1, null)).getMessage(),
                "Argument 1 of the task s.t");
        assertMentions(assertThrows(TornadoTaskRuntimeException.class, () -> graph(SCALE, "text")).getMessage(),
                "Argument 0 of the task s.t is a java.lang.String");
        assertMentions(assertThrows(TornadoInternalError.class,
                () -> new TaskGraph("s").prebuiltTask("t", "k", folder + "/none.cu", new AccessorParameters(0)))
                .getMessage(), "none.cu", "s.t");
    }
}
