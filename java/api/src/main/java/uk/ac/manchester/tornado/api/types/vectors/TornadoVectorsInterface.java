package uk.ac.manchester.tornado.api.types.vectors;

import java.nio.Buffer;

import uk.ac.manchester.tornado.api.types.common.PrimitiveStorage;

/**
 * A short vector with a fixed number of lanes. In a kernel, its lanes live in registers.
 *
 * @param <T> the kind of buffer that holds its lanes
 */
public interface TornadoVectorsInterface<T extends Buffer> extends PrimitiveStorage<T> {
    /** {@return the size of the lanes in bytes} */
    long getNumBytes();
}
