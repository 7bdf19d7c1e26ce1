package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.FIRST_EXECUTION;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

import tornado.cuda.CudaKernel;
import tornado.cuda.CudaProgram;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DInt;

class HandWrittenCudaTest extends PlanFixture {
    private static final String SOURCE = """
            #define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
            __global__ void fill(int* x, int value, int n) { if (INDEX < n) x[INDEX] = value; }
            __global__ void fill(float* x, float value, int n) { if (INDEX < n) x[INDEX] = value; }
            template <int Factor> __global__ void scale(const int* from, int* to, int n) {
              if (INDEX < n) to[INDEX] = from[INDEX] * Factor;
            }
            extern "C" __global__ void swap(int* a, int* b) { int t = *a; *a = *b; *b = t; }
            __global__ void shape(int* out) {
              int sizes[] = {(int)gridDim.x, (int)gridDim.y, (int)gridDim.z,
                             (int)blockDim.x, (int)blockDim.y, (int)blockDim.z};
              for (int i = 0; i < 6; i++) out[i] = sizes[i];
            }
            __global__ void reverse(int* x) {
              extern __shared__ int row[];
              row[threadIdx.x] = x[INDEX];
              __syncthreads();
              x[INDEX] = row[blockDim.x - 1 - threadIdx.x];
            }
            struct Pair { int first; float second; };
            __global__ void kinds(double* out, bool z, signed char b, short s, long long j, double d, Pair p,
                                  unsigned short half, int* none) {
              double all[] = {(double)z, (double)b, (double)s, (double)j, d, (double)p.first, p.second, (double)half,
                              (double)(none == nullptr)};
              for (int i = 0; i < 9; i++) out[i] = all[i];
            }
            """;
    private static CudaProgram shared;

    @TempDir
    Path folder;

    private static boolean hasCuda() {
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        return IntStream.range(0, runtime.getNumBackends())
                .anyMatch(i -> Needs.isNvidias(runtime.getBackendType(i)));
    }

    private static synchronized CudaProgram program() {
        Needs.nvrtc();
        if (shared == null) {
            shared = CudaProgram.fromSource(SOURCE).instances("scale<2>", "scale<3>").compile();
        }
        return shared;
    }

    private static void assertRefused(Executable action, String... parts) {
        assertMentions(assertThrows(TornadoRuntimeException.class, action).getMessage(), parts);
    }

    private static int[] shapeOf(CudaKernel kernel, int length) {
        int[] out = new int[length];
        kernel.call(out);
        return IntStream.of(out).limit(6).toArray();
    }

    @Test
    void kernelsAreListedAndChosenByName() {
        assertEquals(List.of("fill", "fill", "kinds", "reverse", "scale<2>", "scale<3>", "shape", "swap"),
                program().kernels().stream().map(CudaKernel::name).toList());
        assertEquals("_Z4fillPffi", program().kernel("fill(float*, float, int)").mangledName());
        assertEquals("fill(int*, int, int)", program().kernel("_Z4fillPiii").signature());
        assertRefused(() -> program().kernel("fill"), "fill(float*, float, int)", "fill(int*, int, int)");
        assertRefused(() -> program().kernel("absent"), "absent", "swap");
    }

    @Test
    void aCallCopiesEveryKindOfArray() {
        float[] heap = new float[1000];
        program().kernel("fill(float*, float, int)").call(heap, 1.5f, heap.length);
        assertEquals(1.5f, heap[999]);

        Matrix2DInt matrix = new Matrix2DInt(1, 2);
        program().kernel("scale<3>").call(ints(4, 5), matrix, 2);
        assertEquals(15, matrix.get(0, 1));
    }

    @Test
    void anArrayMustHoldWhatItsParameterPointsTo() {
        CudaKernel fill = program().kernel("fill(float*, float, int)");
        assertRefused(() -> fill.call(new int[1], 1f, 1), "Parameter 1", "is float*", "32-bit integers");
        assertRefused(() -> fill.task("t", new Matrix2DInt(1, 1), 1f, 1), "is float*", "32-bit integers");
        assertRefused(() -> fill.call(CudaKernel.readOnly(new double[1]), 1f, 1), "is float*", "doubles");
        assertRefused(() -> program().kernel("swap").call(ints(1), new byte[4]), "Parameter 2", "is int*", "bytes");
    }

    @Test
    void everyKindOfScalarArrives() {
        double[] out = new double[9];
        ByteBuffer pair = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putInt(-6).putFloat(7.5f);
        program().kernel("kinds").withGrid(1).withBlock(1).call(out, true, (byte) -2, (short) -3, 1L << 40, 0.125,
                pair, new HalfFloat(1f), null);
        assertArrayEquals(new double[] {1, -2, -3, 0x1p40, 0.125, -6, 7.5, 0x3C00, 1}, out);
    }

    @Test
    void theShapeIsAutomaticOrGiven() {
        CudaKernel shape = program().kernel("shape");
        assertArrayEquals(new int[] {4, 1, 1, 256, 1, 1}, shapeOf(shape, 1000));
        assertArrayEquals(new int[] {10, 1, 1, 100, 1, 1}, shapeOf(shape.withBlock(100), 1000));
        assertArrayEquals(new int[] {3, 1, 1, 256, 1, 1}, shapeOf(shape.withGrid(3), 6));
        assertArrayEquals(new int[] {2, 3, 4, 5, 6, 7}, shapeOf(shape.withGrid(2, 3, 4).withBlock(5, 6, 7), 6));
        assertArrayEquals(new int[6], shapeOf(shape.withGrid(0), 6));
        assertRefused(() -> shapeOf(shape.withBlock(64, 64), 6), "64 x 64");
        assertThrows(IllegalArgumentException.class, () -> shape.withBlock(0));
        assertThrows(IllegalArgumentException.class, () -> shape.withGrid(1, 1, 1, 1));
    }

    @Test
    void sharedMemoryIsSizedAtTheLaunch() {
        IntArray values = ints(1, 2, 3, 4, 5, 6);
        program().kernel("reverse").withBlock(3).withSharedMemory(12).call(values);
        assertHolds(values, 3, 2, 1, 6, 5, 4);
    }

    @Test
    void aReadOnlyArrayIsNotCopiedBack() {
        int[] a = {1};
        int[] b = {2};
        program().kernel("swap").call(CudaKernel.readOnly(a), b);
        assertArrayEquals(new int[] {1, 1}, new int[] {a[0], b[0]});
    }

    @Test
    void argumentsAreCheckedAtOnce() {
        CudaKernel fill = program().kernel("fill(int*, int, int)");
        assertRefused(() -> fill.task("t", new int[1], 1), "takes 3 arguments", "given 2");
        assertRefused(() -> fill.task("t", new int[1], 1f, 1), "Parameter 2");
        assertRefused(() -> fill.task("t", new int[1], 1, 1L), "Parameter 3");
        assertRefused(() -> fill.call(1L, 1, 1), "Parameter 1");
        assertRefused(() -> fill.call("text", 1, 1), "Argument 1", "java.lang.String");
        assertRefused(() -> fill.call(new int[1][1], 1, 1), "Argument 1", "int[][]");
    }

    @Test
    void aTaskSharesBuffersWithGeneratedOnes() {
        IntArray values = ints(1, 2, 3);
        IntArray doubled = new IntArray(3);
        TornadoExecutionPlan plan = plan(new TaskGraph("g").transferToDevice(FIRST_EXECUTION, values)
                .task("before", PlanFixture::increment, values)
                .addTask(program().kernel("scale<2>").task("cuda", values, doubled, 3))
                .task("after", PlanFixture::increment, doubled).transferToHost(EVERY_EXECUTION, doubled));
        plan.execute();
        assertHolds(doubled, 5, 7, 9);
        plan.withCUDAGraph().execute();
        plan.execute();
        assertHolds(doubled, 9, 11, 13);
        assertHolds(values, 1, 2, 3);
    }

    @Test
    void aWorkerGridReplacesTheKernelsOwn() {
        int[] out = new int[6];
        WorkerGrid grid = new WorkerGrid1D(64);
        grid.setLocalWork(32, 1, 1);
        plan(new TaskGraph("g").addTask(program().kernel("shape").withGrid(9).task("t", out))
                .transferToHost(EVERY_EXECUTION, out)).withGridScheduler(new GridScheduler("g.t", grid)).execute();
        assertArrayEquals(new int[] {2, 1, 1, 32, 1, 1}, out);
    }

    @Test
    void aFileFindsItsHeadersAndOptions() throws IOException {
        program();
        Path headers = Files.createDirectory(folder.resolve("my headers"));
        Files.writeString(headers.resolve("far.h"), "#define FAR 100\n");
        Files.writeString(folder.resolve("near.h"), "#define NEAR 20\n");
        Path file = Files.writeString(folder.resolve("sum.cu"), """
                #include "near.h"
                #include <far.h>
                __global__ void sum(int* x) { int idle; *x = FAR + NEAR + GIVEN; }""");
        CudaProgram program = CudaProgram.fromFile(file).includePath(headers).options("-DGIVEN=3").compile();
        int[] cell = {0};
        program.kernel("sum").call(cell);
        assertEquals(123, cell[0]);
        assertMentions(program.compilerOptions().toString(), "-DGIVEN=3", headers.toString(), "--gpu-architecture");
        assertMentions(program.compilerLog(), "sum.cu(3)", "idle");
    }

    @Test
    void ptxLoads() {
        Needs.nvidiaGpu();
        int[] cell = {0};
        CudaProgram.fromSource("""
                .version 7.0
                .target sm_75
                .address_size 64
                .visible .entry answer(.param .u64 out) {
                  .reg .b64 %rd<3>;
                  .reg .b32 %r<2>;
                  ld.param.u64 %rd1, [out];
                  cvta.to.global.u64 %rd2, %rd1;
                  mov.u32 %r1, 42;
                  st.global.u32 [%rd2], %r1;
                  ret;
                }""").compile().kernel("answer").call(cell);
        assertEquals(42, cell[0]);
    }

    @Test
    void anErrorNamesTheUsersFileAndLine() throws IOException {
        program();
        Path file = Files.writeString(folder.resolve("bad.cu"), "\n__global__ void k() { nonsense(); }");
        assertRefused(() -> CudaProgram.fromFile(file).compile(), "bad.cu(2)", "nonsense");
        assertRefused(() -> CudaProgram.fromFile(folder.resolve("absent.cu")).compile(), "absent.cu");
    }

    @Test
    void withoutAGpuTheErrorPointsToTheSimulator() {
        assumeFalse(hasCuda());
        assertMentions(assertThrows(TornadoBackendNotFound.class, () -> CudaProgram.fromSource(SOURCE).compile())
                .getMessage(), "TORNADO_SIMULATE");
    }
}
