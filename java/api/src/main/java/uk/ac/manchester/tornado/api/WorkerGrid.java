package uk.ac.manchester.tornado.api;

/** The threads that run a task. Each size has three entries, for x, y and z. */
public interface WorkerGrid {
    /** {@return the number of dimensions in use, from 1 to 3} */
    int dimension();

    /** {@return the number of threads in the whole grid} */
    long[] getGlobalWork();

    /** {@return the number of threads in a group, or null if the device chooses} */
    long[] getLocalWork();

    /** {@return the number of groups that cover the grid, or null if no group size is set} */
    long[] getNumberOfWorkgroups();

    /** {@return the global offset} */
    long[] getGlobalOffset();

    /** Sets the number of threads in the whole grid. */
    void setGlobalWork(long x, long y, long z);

    /** Sets the number of threads in a group. */
    void setLocalWork(long x, long y, long z);

    /** Sets the global offset. */
    void setGlobalOffset(long x, long y, long z);

    /** Lets the device choose the size of a group. */
    void setLocalWorkToNull();

    /** Forgets the number of groups. */
    void setNumberOfWorkgroupsToNull();
}
