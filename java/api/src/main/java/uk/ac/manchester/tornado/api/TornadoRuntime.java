package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** The backends of this process. */
public interface TornadoRuntime {
    /** {@return the number of backends that have a device} */
    int getNumBackends();

    /** Returns a backend, or throws {@code TornadoBackendNotFound}. */
    TornadoBackend getBackend(int index);

    /** Returns the first backend of that class, or throws {@code TornadoBackendNotFound}. */
    <D extends TornadoBackend> D getBackend(Class<D> type);

    /** {@return the index of {@link #getBackend(Class)}} */
    <D extends TornadoBackend> int getBackendIndex(Class<D> type);

    /** {@return a backend's programming interface} */
    TornadoVMBackendType getBackendType(int index);

    /** {@return the device of tasks that are given no other} */
    TornadoDevice getDefaultDevice();

    /** Chooses the default backend, for plans that are created afterwards. */
    void setDefaultBackend(int index);

    /** {@return whether {@code tornado.profiler} and {@code tornado.log.profiler} have plans collect profiles} */
    boolean isProfilerEnabled();

    /** {@return whether a meter outside the machine reports its power} No such meter is supported. */
    default boolean isPowerMonitoringEnabled() {
        return false;
    }

    /** {@return that meter's reading in watts, or -1 without one} */
    default long getPowerMetric() {
        return -1;
    }
}
