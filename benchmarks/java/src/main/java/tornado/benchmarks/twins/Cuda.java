package tornado.benchmarks.twins;

import java.lang.foreign.Arena;
import java.util.Optional;
import tornado.benchmarks.suite.Entry;

/** The runtime's GPU or simulator, through the bare Driver API. It belongs to the thread that creates it. */
public final class Cuda {
    private static final int MAJOR_VERSION = 75;
    private static final int MINOR_VERSION = 76;
    private static final int NON_BLOCKING = 1;
    private static final Optional<Nvrtc> NVRTC = Nvrtc.find();

    final Library driver = new Library(Library.loaded("libcuda.so").toString());
    final long stream;

    private final String target;
    private final long start;
    private final long end;

    /** The runtime must have opened its first CUDA device already. */
    public Cuda() {
        long device = driver.get("cuDeviceGet", 0);
        driver.run("cuCtxSetCurrent", driver.get("cuDevicePrimaryCtxRetain", device));
        target = (isSimulated() ? "compute_" : "sm_") + driver.get("cuDeviceGetAttribute", MAJOR_VERSION, device)
                + driver.get("cuDeviceGetAttribute", MINOR_VERSION, device);
        stream = driver.get("cuStreamCreate", NON_BLOCKING);
        start = driver.get("cuEventCreate", 0);
        end = driver.get("cuEventCreate", 0);
    }

    /** Whether this is the simulator, whose times mean nothing. */
    public boolean isSimulated() {
        return driver.has("tornadoSimCounter");
    }

    /** The compiler. */
    public Nvrtc nvrtc() {
        return NVRTC.orElseThrow(() -> new IllegalStateException("the twins are CUDA C, and there is no NVRTC"));
    }

    /** Whether there is one, without which no twin runs. */
    public boolean hasNvrtc() {
        return NVRTC.isPresent();
    }

    /** Compiles a benchmark's twin for this device. Any thread may call it. */
    public Nvrtc.Code compileTwin(Entry entry) {
        return compileTwin(entry.twin());
    }

    /** The same, for any twin. */
    public Nvrtc.Code compileTwin(String name) {
        return nvrtc().compileTwin(name, target);
    }

    /** The microseconds between an event before the work that {@code enqueue} puts in the stream, and one after. */
    public double time(Runnable enqueue) {
        driver.run("cuEventRecord", start, stream);
        enqueue.run();
        driver.run("cuEventRecord", end, stream);
        await();
        return 1000.0 * Float.intBitsToFloat((int) driver.get("cuEventElapsedTime", start, end));
    }

    /** Waits for the stream. */
    public void await() {
        driver.run("cuStreamSynchronize", stream);
    }

    /** Sets the simulator's counters to zero. */
    public void resetCounters() {
        driver.call("tornadoSimResetCounters");
    }

    /** Reads one of the simulator's counters. */
    public long counter(String name) {
        try (Arena arena = Arena.ofConfined()) {
            return driver.call("tornadoSimCounter", Library.text(arena, name).address());
        }
    }
}
