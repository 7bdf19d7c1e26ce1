package uk.ac.manchester.tornado.api;

import java.util.Arrays;

/** The sizes that grids of every dimension have. */
public abstract class AbstractWorkerGrid implements WorkerGrid {
    /** The number of threads in each dimension. */
    protected long[] globalWork;
    /** The size of a group, or null. */
    protected long[] localWork;
    /** The number of groups, or null. */
    protected long[] numOfWorkgroups;
    /** The offset, which launches ignore. */
    protected long[] globalOffset = {0, 0, 0};

    /** Creates a grid with the given number of threads in each dimension. */
    protected AbstractWorkerGrid(long x, long y, long z) {
        globalWork = atLeast(0, "global work", x, y, z);
    }

    @Override
    public long[] getGlobalWork() {
        return globalWork;
    }

    @Override
    public long[] getLocalWork() {
        return localWork;
    }

    @Override
    public long[] getNumberOfWorkgroups() {
        return numOfWorkgroups;
    }

    @Override
    public long[] getGlobalOffset() {
        return globalOffset;
    }

    @Override
    public void setGlobalWork(long x, long y, long z) {
        globalWork = atLeast(0, "global work", x, y, z);
        countWorkgroups();
    }

    @Override
    public void setLocalWork(long x, long y, long z) {
        localWork = atLeast(1, "local work", x, y, z);
        countWorkgroups();
    }

    @Override
    public void setGlobalOffset(long x, long y, long z) {
        globalOffset = atLeast(0, "global offset", x, y, z);
    }

    @Override
    public void setLocalWorkToNull() {
        localWork = null;
        numOfWorkgroups = null;
    }

    @Override
    public void setNumberOfWorkgroupsToNull() {
        numOfWorkgroups = null;
    }

    private void countWorkgroups() {
        if (localWork != null) {
            numOfWorkgroups = new long[globalWork.length];
            Arrays.setAll(numOfWorkgroups, i -> Math.ceilDiv(globalWork[i], localWork[i]));
        }
    }

    private static long[] atLeast(long least, String what, long... sizes) {
        for (long size : sizes) {
            if (size < least) {
                throw new IllegalArgumentException(
                        "The " + what + " " + Arrays.toString(sizes) + " must be at least " + least + " in x, y and z");
            }
        }
        return sizes;
    }
}
