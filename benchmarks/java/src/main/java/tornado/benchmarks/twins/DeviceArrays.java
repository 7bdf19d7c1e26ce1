package tornado.benchmarks.twins;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import tornado.benchmarks.suite.Workload;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Copies of a workload's inputs and poisoned outputs on the GPU, for the sides that do not use a plan. */
public final class DeviceArrays implements AutoCloseable {
    private final Cuda cuda;
    private final Workload workload;
    private final List<Long> addresses = new ArrayList<>();

    /** Allocates and uploads. */
    public DeviceArrays(Cuda cuda, Workload workload) {
        this.cuda = cuda;
        this.workload = workload;
        workload.poison();
        for (TornadoNativeArray array : workload.arrays()) {
            MemorySegment host = array.getSegment();
            long address = cuda.driver.get("cuMemAlloc_v2", host.byteSize());
            addresses.add(address);
            cuda.driver.run("cuMemcpyHtoDAsync_v2", address, host.address(), host.byteSize(), cuda.stream);
        }
        cuda.await();
    }

    /** Fetches the results, and throws unless they are right. {@code side} says what wrote them. */
    public void check(String side) {
        int index = addresses.size() - workload.outputs().size();
        for (FloatArray output : workload.outputs()) {
            MemorySegment host = output.getSegment();
            cuda.driver.run("cuMemcpyDtoHAsync_v2", host.address(), address(index++), host.byteSize(), cuda.stream);
        }
        cuda.await();
        workload.check(side);
    }

    /** Enqueues a copy of one array over another of the same size, and returns the bytes read and written. */
    public long copy(int from, int to) {
        long bytes = workload.arrays().get(from).getNumBytesOfSegment();
        cuda.driver.run("cuMemcpyDtoDAsync_v2", address(to), address(from), bytes, cuda.stream);
        return 2 * bytes;
    }

    long address(int index) {
        return addresses.get(index);
    }

    @Override
    public void close() {
        addresses.forEach(address -> cuda.driver.run("cuMemFree_v2", address));
    }
}
