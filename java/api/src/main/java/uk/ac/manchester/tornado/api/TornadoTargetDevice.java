package uk.ac.manchester.tornado.api;

/** A device's hardware and its limits. */
public interface TornadoTargetDevice {
    /** {@return the maker's name for it} */
    String getDeviceName();

    /** {@return its architecture, driver and compiler} */
    String getDeviceInfo();

    /** {@return the size of its memory in bytes} */
    long getDeviceGlobalMemorySize();

    /** {@return the most bytes that the threads of a group can share} */
    long getDeviceLocalMemorySize();

    /** {@return the most bytes that one buffer can have} */
    long getDeviceMaxAllocationSize();

    /** {@return the size of its constant memory in bytes} */
    long getDeviceMaxConstantBufferSize();

    /** {@return its clock rate in MHz, or 0 if that is unknown} */
    int getDeviceMaxClockFrequency();

    /** {@return its number of multiprocessors or cores} */
    int getDeviceMaxComputeUnits();

    /** {@return the most threads that a group can have, as the only element} */
    long[] getDeviceMaxWorkGroupSize();

    /** {@return the largest size of a group along x, y and z} */
    long[] getDeviceMaxWorkItemSizes();

    /** {@return the most threads that a group can have} */
    int getMaxThreadsPerBlock();
}
