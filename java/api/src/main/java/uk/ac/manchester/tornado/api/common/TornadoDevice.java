package uk.ac.manchester.tornado.api.common;

import uk.ac.manchester.tornado.api.TornadoDeviceContext;
import uk.ac.manchester.tornado.api.TornadoTargetDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.memory.TornadoMemoryProvider;

/** Something that runs kernels: a GPU, or the host's cores. */
public interface TornadoDevice {
    /** {@return the maker's name for it} */
    String getDeviceName();

    /** {@return the name of its driver} */
    String getPlatformName();

    /** {@return its architecture, driver and compiler} */
    String getDescription();

    /** {@return the same as {@link #getDescription()}} */
    Object getDeviceInfo();

    /** {@return its kind} */
    TornadoDeviceType getDeviceType();

    /** {@return the programming interface that drives it} */
    TornadoVMBackendType getTornadoVMBackend();

    /** {@return the index of its backend} */
    int getBackendIndex();

    /** {@return its place among the backends} */
    TornadoDeviceContext getDeviceContext();

    /** {@return its hardware and limits} */
    TornadoTargetDevice getPhysicalDevice();

    /** {@return its memory} */
    TornadoMemoryProvider getMemoryProvider();

    /** {@return its number of multiprocessors or cores} */
    int getAvailableProcessors();

    /** {@return the size of its memory in bytes} */
    long getMaxGlobalMemory();

    /** {@return the most bytes that one buffer can have} */
    long getMaxAllocMemory();

    /** {@return the most bytes that the threads of a group can share} */
    long getDeviceLocalMemorySize();

    /** {@return the largest size of a group along x, y and z} */
    long[] getDeviceMaxWorkgroupDimensions();

    /** {@return its version of OpenCL C, or {@code "N/A"}} */
    String getDeviceOpenCLCVersion();

    /** {@return whether it is driven through SPIR-V} */
    boolean isSPIRVSupported();

    /** Frees what the device holds beyond what open plans use. */
    void clean();
}
