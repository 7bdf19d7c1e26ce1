package tornado.cuda;

import java.util.Arrays;
import java.util.Objects;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TaskPackage;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.internal.CudaLaunch;
import uk.ac.manchester.tornado.internal.CudaModule;

/**
 * A kernel of a {@link CudaProgram}, and the shape to launch it in. It is immutable.
 *
 * <p>Without a grid there is a thread for each element of the longest array. Whole blocks run, so the kernel tests its
 * index. The number, sizes and kinds of the arguments are checked against the kernel's parameters:
 * <ul>
 * <li>a pointer takes an array of primitives, an off-heap array, a vector collection, matrix or image, or null
 * <li>a scalar takes the boxed type of its size, or a {@code HalfFloat}
 * <li>a struct takes all of a {@link java.nio.ByteBuffer}, which should be in little-endian order
 * </ul>
 */
public final class CudaKernel {
    private static final int AXES = 3;
    private static final int DEFAULT_BLOCK = 256;

    private final CudaModule module;
    private final int index;
    private final long[] grid;
    private final long[] block;
    private final int sharedBytes;

    CudaKernel(CudaModule module, int index) {
        this(module, index, null, null, 0);
    }

    private CudaKernel(CudaModule module, int index, long[] grid, long[] block, int sharedBytes) {
        this.module = module;
        this.index = index;
        this.grid = grid;
        this.block = block;
        this.sharedBytes = sharedBytes;
    }

    /**
     * {@return an argument for an array that the kernel does not write, which is then not copied back} A pointer to
     * const says as much, except in an {@code extern "C"} kernel.
     */
    public static Object readOnly(Object array) {
        return new CudaLaunch.ReadOnly(Objects.requireNonNull(array));
    }

    /** {@return the plain name, such as {@code blas::scale<float>}} */
    public String name() {
        return module.kernels().get(index).name();
    }

    /** {@return the name with the parameters' types, or only the name of an {@code extern "C"} kernel} */
    public String signature() {
        return module.kernels().get(index).signature();
    }

    /** {@return the symbol} */
    public String mangledName() {
        return module.kernels().get(index).symbol();
    }

    /** {@return this kernel with so many blocks in x, y and z} Blocks are rows of 256 threads by default. */
    public CudaKernel withGrid(int... blocks) {
        return new CudaKernel(module, index, extent("grid", blocks, 0), block, sharedBytes);
    }

    /** {@return this kernel with blocks of so many threads in x, y and z} */
    public CudaKernel withBlock(int... threads) {
        return new CudaKernel(module, index, grid, extent("block", threads, 1), sharedBytes);
    }

    /** {@return this kernel with so many bytes for its {@code extern __shared__} array} */
    public CudaKernel withSharedMemory(int bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A kernel cannot have " + bytes + " bytes of shared memory");
        }
        return new CudaKernel(module, index, grid, block, bytes);
    }

    /**
     * Copies the arrays to the GPU, runs the kernel, and copies back those that it may have written. To leave arrays on
     * the GPU between launches, use {@link #task}.
     */
    public void call(Object... arguments) {
        CudaLaunch launch = launch(arguments);
        TaskGraph graph = new TaskGraph("cuda")
                .transferToDevice(DataTransferMode.EVERY_EXECUTION, launch.arrays())
                .addTask(new TaskPackage(name(), launch))
                .transferToHost(DataTransferMode.EVERY_EXECUTION, launch.arrays());
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withDevice(gpu()).execute();
        } catch (TornadoExecutionPlanException e) {
            throw new TornadoRuntimeException(e);
        }
    }

    /**
     * {@return a task for {@link TaskGraph#addTask}} It shares the plan's buffers with the other tasks. A
     * {@code WorkerGrid} for it takes the place of this kernel's grid and block.
     */
    public TaskPackage task(String id, Object... arguments) {
        return new TaskPackage(id, launch(arguments));
    }

    @Override
    public String toString() {
        return signature();
    }

    private CudaLaunch launch(Object[] arguments) {
        long[] local = block == null && grid != null ? new long[] {DEFAULT_BLOCK, 1, 1} : block;
        long[] global = grid == null ? null : new long[AXES];
        for (int axis = 0; global != null && axis < AXES; axis++) {
            global[axis] = grid[axis] * local[axis];
        }
        // Java passes a lone null, or a lone array of objects, as the varargs array itself.
        Object[] given = arguments != null && arguments.getClass() == Object[].class ? arguments
                : new Object[] {arguments};
        return CudaLaunch.of(module, index, given, global, local, sharedBytes);
    }

    private static TornadoDevice gpu() {
        TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
        TornadoDevice device = runtime.getDefaultDevice();
        for (int backend = 0; !isNvidias(device.getTornadoVMBackend()); backend++) {
            device = runtime.getBackend(backend).getDefaultDevice();
        }
        return device;
    }

    private static boolean isNvidias(TornadoVMBackendType type) {
        return type == TornadoVMBackendType.CUDA || type == TornadoVMBackendType.PTX;
    }

    private static long[] extent(String what, int[] sizes, int least) {
        if (sizes.length < 1 || sizes.length > AXES || Arrays.stream(sizes).anyMatch(size -> size < least)) {
            throw new IllegalArgumentException("A " + what + " has one to three sizes of at least " + least + ", not "
                    + Arrays.toString(sizes));
        }
        long[] extent = {1, 1, 1};
        Arrays.setAll(extent, axis -> axis < sizes.length ? sizes[axis] : 1);
        return extent;
    }
}
