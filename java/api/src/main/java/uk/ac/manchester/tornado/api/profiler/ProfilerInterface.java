package uk.ac.manchester.tornado.api.profiler;

/** The figures of a profiled execution. Times are in nanoseconds, and all are 0 if nothing has been profiled. */
public interface ProfilerInterface {
    /** {@return the time of the whole execution, compilation included} */
    long getTotalTime();

    /** {@return the sum of {@link #getTornadoCompilerTime()} and {@link #getDriverInstallTime()}} */
    long getCompileTime();

    /** {@return the time from bytecode to the device's source code} */
    long getTornadoCompilerTime();

    /** {@return the time that the device's compiler took, or the cache in its place, and loading the result} */
    long getDriverInstallTime();

    /** {@return the sum of {@link #getDeviceWriteTime()} and {@link #getDeviceReadTime()}} */
    long getDataTransfersTime();

    /** {@return the time of the copies to devices} */
    long getDeviceWriteTime();

    /** {@return the time of the copies from devices, with those asked for since the execution} */
    long getDeviceReadTime();

    /** {@return the time that the host took to start the copies} */
    long getDataTransferDispatchTime();

    /** {@return the time that the host took to start the kernels} */
    long getKernelDispatchTime();

    /** {@return the time of the kernels, by the device's clock} */
    long getDeviceKernelTime();

    /** {@return one JSON object for each profiled execution of each graph} */
    String getProfileLog();

    /** {@return the bytes copied to devices} */
    long getTotalBytesCopyIn();

    /** {@return the bytes copied from devices, with those asked for since the execution} */
    long getTotalBytesCopyOut();

    /** {@return the sum of {@link #getTotalBytesCopyIn()} and {@link #getTotalBytesCopyOut()}} */
    long getTotalBytesTransferred();

    /** {@return the bytes of the plan's buffers on devices} */
    long getTotalDeviceMemoryUsage();
}
