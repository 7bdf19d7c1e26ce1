package tornado.benchmarks.twins;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import tornado.benchmarks.suite.Data;
import tornado.benchmarks.suite.Workload;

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
        for (Data data : workload.data()) {
            addresses.add(cuda.driver.get("cuMemAlloc_v2", data.bytes()));
            upload(addresses.size() - 1);
        }
    }

    /** Fetches the results, and throws unless they are right. {@code side} says what wrote them. */
    public void check(String side) {
        List<Data> arrays = workload.data();
        for (int i = 0; i < arrays.size(); i++) {
            if (arrays.get(i).isResult()) {
                MemorySegment host = arrays.get(i).toNative();
                cuda.driver.run("cuMemcpyDtoHAsync_v2", host.address(), address(i), host.byteSize(), cuda.stream);
                cuda.await();
                arrays.get(i).copyFrom(host);
            }
        }
        workload.check(side);
    }

    /** Gives the arrays that are updated in place their first contents. */
    public void restore() {
        List<Data> arrays = workload.data();
        for (int i = 0; i < arrays.size(); i++) {
            if (arrays.get(i).role() == Data.Role.UPDATED) {
                arrays.get(i).restore();
                upload(i);
            }
        }
    }

    /** Enqueues a copy of one array over another of the same size, and returns the bytes read and written. */
    public long copy(int from, int to) {
        long bytes = workload.data().get(from).bytes();
        cuda.driver.run("cuMemcpyDtoDAsync_v2", address(to), address(from), bytes, cuda.stream);
        return 2 * bytes;
    }

    private void upload(int index) {
        MemorySegment host = workload.data().get(index).toNative();
        cuda.driver.run("cuMemcpyHtoDAsync_v2", address(index), host.address(), host.byteSize(), cuda.stream);
        cuda.await();
        Reference.reachabilityFence(host);
    }

    long address(int index) {
        return addresses.get(index);
    }

    @Override
    public void close() {
        addresses.forEach(address -> cuda.driver.run("cuMemFree_v2", address));
    }
}
