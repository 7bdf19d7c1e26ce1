package uk.ac.manchester.tornado.api.memory;

/** A device's memory. */
public interface TornadoMemoryProvider {
    /** {@return its size in bytes} */
    long getHeapSize();
}
