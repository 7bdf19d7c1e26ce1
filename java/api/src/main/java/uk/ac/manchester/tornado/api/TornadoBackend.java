package uk.ac.manchester.tornado.api;

import java.util.List;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** The devices that are driven through one programming interface, such as CUDA. */
public interface TornadoBackend {
    /** {@return the backend's name} */
    String getName();

    /** {@return the programming interface} */
    TornadoVMBackendType getBackendType();

    /** {@return the number of drivers behind the backend} */
    int getNumPlatforms();

    /** {@return the number of devices} */
    int getNumDevices();

    /** Returns a device, or throws {@code TornadoDeviceNotFound}. */
    TornadoDevice getDevice(int index);

    /** {@return the devices, in order} */
    List<TornadoDevice> getAllDevices();

    /** {@return the device that tasks get when this is the default backend} */
    TornadoDevice getDefaultDevice();

    /** {@return the kind of the default device} */
    TornadoDeviceType getTypeDefaultDevice();

    /** Chooses the default device, for plans that are created afterwards. */
    void setDefaultDevice(int index);
}
