package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.memory.TornadoMemoryProvider;

/** A device's place among the backends. */
public interface TornadoDeviceContext {
    /** {@return the hardware} */
    TornadoTargetDevice getDevice();

    /** {@return the maker's name for the device} */
    String getDeviceName();

    /** {@return the index of the device's backend} */
    int getDriverIndex();

    /** {@return the index of the device's platform within its backend} */
    int getDevicePlatform();

    /** {@return the device's index within its backend} */
    int getDeviceIndex();

    /** {@return the device's memory} */
    TornadoMemoryProvider getMemoryManager();

    /** {@return whether kernels can use {@code double}} */
    boolean isFP64Supported();
}
