package uk.ac.manchester.tornado.api;

import java.util.Objects;

import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Part of an array, for {@link TornadoExecutionResult#transferToHost(DataRange)}. */
public class DataRange {
    private final TornadoNativeArray array;
    private long offset;
    private long size;

    /** Creates a range of the whole array. */
    public DataRange(TornadoNativeArray array) {
        this.array = Objects.requireNonNull(array, "array");
    }

    /** Sets the index of the first element. */
    public DataRange withOffset(long offset) {
        this.offset = offset;
        return this;
    }

    /** Sets the number of elements; 0 means all from the offset on. */
    public DataRange withSize(long size) {
        this.size = size;
        return this;
    }

    /** {@return the array} */
    public TornadoNativeArray getArray() {
        return array;
    }

    /** {@return the index of the first element} */
    public long getOffset() {
        return offset;
    }

    /** {@return the number of elements} */
    public long getPartialSize() {
        return size == 0 ? array.getSize() - offset : size;
    }

    /** Throws {@link TornadoRuntimeException} unless the range lies within the array. */
    public void materialize() {
        if (offset < 0 || offset > array.getSize() || size < 0 || size > array.getSize() - offset) {
            throw new TornadoRuntimeException("A range of " + size + " elements from " + offset
                    + " is out of bounds for length " + array.getSize());
        }
    }
}
