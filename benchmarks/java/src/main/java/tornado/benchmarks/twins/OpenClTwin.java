package tornado.benchmarks.twins;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Suite;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** The kernel in {@code twins/<id>.cl}, on buffers and a queue of its own. It has n threads, or n by n. */
public final class OpenClTwin implements AutoCloseable {
    /** A size of group that leaves the choice to the driver. */
    public static final int DRIVERS_CHOICE = 0;

    private static final Map<Suite, Integer> DIMENSIONS = Map.of(Suite.SAXPY, 1, Suite.OPTIONS, 1, Suite.NBODY, 1,
            Suite.MANDELBROT, 2, Suite.STENCIL, 2, Suite.MATMUL, 2);
    private static final int ALL_DEVICES = -1;
    private static final int DEVICE_NAME = 0x102b;
    private static final int COPY_HOST_POINTER = 1 << 5;
    private static final int MOST_IDS = 64;

    private final Library cl = new Library(Library.loaded("libOpenCL.so").toString());
    private final Arena arena = Arena.ofConfined();
    private final FloatWorkload workload;
    private final int dimensions;
    private final long context;
    private final long queue;
    private final long program;
    private final long kernel;
    private final List<Long> buffers = new ArrayList<>();
    private final MemorySegment global;
    private final MemorySegment local = Library.words(arena, 1, 1);

    /** Compiles, allocates and uploads. */
    public OpenClTwin(String deviceName, Suite entry, FloatWorkload workload) {
        this.workload = workload;
        dimensions = DIMENSIONS.get(entry);
        long device = find(deviceName);
        context = create("clCreateContext", 0, 1, words(device), 0, 0);
        queue = create("clCreateCommandQueue", context, device, 0);
        String source = "#pragma OPENCL FP_CONTRACT " + (Arithmetic.current().fuses(entry.id()) ? "ON\n" : "OFF\n")
                + Sources.read(entry.id() + ".cl");
        program = create("clCreateProgramWithSource", context, 1, words(text(source)), 0);
        // As exact as Java, where the device can be.
        if ((int) cl.call("clBuildProgram", program, 0, 0, text("-cl-fp32-correctly-rounded-divide-sqrt"), 0, 0) != 0) {
            cl.run("clBuildProgram", program, 0, 0, 0, 0, 0);
        }
        kernel = create("clCreateKernel", program, text(entry.id()));
        workload.poison();
        int position = 0;
        for (TornadoNativeArray array : workload.arrays()) {
            MemorySegment host = array.getSegment();
            buffers.add(create("clCreateBuffer", context, COPY_HOST_POINTER, host.byteSize(), host.address()));
            cl.run("clSetKernelArg", kernel, position++, Long.BYTES, words(buffers.getLast()));
        }
        for (Number scalar : workload.scalars()) {
            int bits = scalar instanceof Float real ? Float.floatToRawIntBits(real) : scalar.intValue();
            cl.run("clSetKernelArg", kernel, position++, Integer.BYTES, words(bits));
        }
        long n = workload.scalars().getFirst().longValue();
        global = Library.words(arena, n, n);
    }

    /** Whether the benchmark has such a twin. */
    public static boolean exists(Suite entry) {
        return DIMENSIONS.containsKey(entry);
    }

    /** Launches in groups that are rows of so many threads, and waits. */
    public void run(int group) {
        local.set(ValueLayout.JAVA_LONG, 0, group);
        cl.run("clEnqueueNDRangeKernel", queue, kernel, dimensions, 0, global.address(),
                group == DRIVERS_CHOICE ? 0 : local.address(), 0, 0, 0);
        cl.run("clFinish", queue);
    }

    /** Fetches the results, and throws unless they are right. */
    public void check() {
        int index = buffers.size() - workload.outputs().size();
        for (FloatArray output : workload.outputs()) {
            MemorySegment host = output.getSegment();
            cl.run("clEnqueueReadBuffer", queue, buffers.get(index++), 1, 0, host.byteSize(), host.address(), 0, 0, 0);
        }
        workload.check("the OpenCL twin");
    }

    @Override
    public void close() {
        buffers.forEach(buffer -> cl.run("clReleaseMemObject", buffer));
        cl.run("clReleaseKernel", kernel);
        cl.run("clReleaseProgram", program);
        cl.run("clReleaseCommandQueue", queue);
        cl.run("clReleaseContext", context);
        arena.close();
    }

    private long find(String name) {
        for (long platform : ids("clGetPlatformIDs")) {
            for (long device : ids("clGetDeviceIDs", platform, Integer.toUnsignedLong(ALL_DEVICES))) {
                MemorySegment text = arena.allocate(1024);
                cl.call("clGetDeviceInfo", device, DEVICE_NAME, text.byteSize(), text.address(), 0);
                String found = new String(text.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
                if (found.trim().equals(name.trim())) {
                    return device;
                }
            }
        }
        throw new IllegalStateException("there is no OpenCL device " + name);
    }

    /** Gives none for a platform that fails. */
    private long[] ids(String function, long... subject) {
        MemorySegment ids = Library.words(arena, new long[MOST_IDS]);
        cl.call(function, append(subject, MOST_IDS, ids.address(), 0));
        return Arrays.stream(ids.toArray(ValueLayout.JAVA_LONG)).filter(id -> id != 0).toArray();
    }

    private long create(String function, long... arguments) {
        MemorySegment status = Library.words(arena, 0);
        long made = cl.call(function, append(arguments, status.address()));
        if (made == 0) {
            throw new IllegalStateException(function + " failed with error " + status.get(ValueLayout.JAVA_INT, 0));
        }
        return made;
    }

    private static long[] append(long[] first, long... rest) {
        long[] all = Arrays.copyOf(first, first.length + rest.length);
        System.arraycopy(rest, 0, all, first.length, rest.length);
        return all;
    }

    private long words(long... words) {
        return Library.words(arena, words).address();
    }

    private long text(String text) {
        return Library.text(arena, text).address();
    }
}
