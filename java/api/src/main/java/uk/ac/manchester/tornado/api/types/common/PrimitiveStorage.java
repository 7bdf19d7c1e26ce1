package uk.ac.manchester.tornado.api.types.common;

import java.io.Serializable;
import java.nio.Buffer;

/**
 * A value made of primitives that can be exchanged with a {@code java.nio} buffer.
 *
 * @param <T> the kind of buffer
 */
public interface PrimitiveStorage<T extends Buffer> extends Serializable {
    /** Overwrites the primitives, from the first on, with the buffer's remaining elements. */
    void loadFromBuffer(T buffer);

    /** {@return a buffer of the primitives} */
    T asBuffer();

    /** {@return the number of primitives} */
    int size();
}
