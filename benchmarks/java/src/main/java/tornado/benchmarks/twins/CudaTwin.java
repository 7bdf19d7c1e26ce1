package tornado.benchmarks.twins;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Launch;
import tornado.benchmarks.suite.Shape;
import tornado.benchmarks.suite.Workload;

/** Hand-written CUDA kernels, loaded and with their data on the GPU. */
public final class CudaTwin implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();
    private final Cuda cuda;
    private final DeviceArrays arrays;
    private final long module;
    private final List<long[]> launches = new ArrayList<>();

    /** {@code code} is the entry's twin, compiled. */
    public CudaTwin(Cuda cuda, Entry entry, Nvrtc.Code code, Workload workload) {
        this(cuda, entry.id(), code, workload);
    }

    /** The same, for the twin of this name. */
    public CudaTwin(Cuda cuda, String name, Nvrtc.Code code, Workload workload) {
        this.cuda = cuda;
        MemorySegment image = arena.allocate(code.image().length, 16).copyFrom(MemorySegment.ofArray(code.image()));
        module = cuda.driver.get("cuModuleLoadData", image.address());
        arrays = new DeviceArrays(cuda, workload);
        LongStream.Builder values = LongStream.builder();
        int array = 0;
        for (Object argument : workload.arguments()) {
            values.add(argument instanceof Number scalar ? bits(scalar) : arrays.address(array++));
        }
        long[] arguments = values.build().toArray();
        workload.twinLaunches(name).forEach(launch -> launches.add(describe(launch, arguments)));
    }

    /** What {@code cuLaunchKernel} takes. */
    private long[] describe(Launch launch, long[] arguments) {
        long function = cuda.driver.get("cuModuleGetFunction", module, Library.text(arena, launch.kernel()).address());
        long[] parameters = LongStream.concat(LongStream.of(arguments), LongStream.of(launch.step()))
                .map(value -> Library.words(arena, value).address()).toArray();
        Shape shape = launch.shape();
        return new long[] {function, shape.blocksX(), shape.blocksY(), 1, shape.threadsX(), shape.threadsY(), 1, 0,
            cuda.stream, Library.words(arena, parameters).address(), 0};
    }

    private static long bits(Number scalar) {
        return switch (scalar) {
            case Float value -> Float.floatToRawIntBits(value);
            case Double value -> Double.doubleToRawLongBits(value);
            default -> scalar.longValue();
        };
    }

    /** Gives the arrays that are updated in place their first contents. */
    public void restore() {
        arrays.restore();
    }

    /** Enqueues the kernels. */
    public void launch() {
        for (long[] launch : launches) {
            cuda.driver.run("cuLaunchKernel", launch);
        }
    }

    /** Throws unless the results are right. */
    public void check() {
        arrays.check("the CUDA twin");
    }

    @Override
    public void close() {
        arrays.close();
        cuda.driver.run("cuModuleUnload", module);
        arena.close();
    }
}
