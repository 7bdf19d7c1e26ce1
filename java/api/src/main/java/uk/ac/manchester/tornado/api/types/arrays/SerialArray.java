package uk.ac.manchester.tornado.api.types.arrays;

import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;

/** Stands for an off-heap array in a stream: its class, its length, and its elements in little-endian order. */
final class SerialArray implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    /** An array may be larger than the heap, so it passes through that in pieces. */
    private static final int PIECE_BYTES = 1 << 16;

    private final Class<? extends TornadoNativeArray> type;
    private final int length;
    private transient TornadoNativeArray array;

    SerialArray(TornadoNativeArray array) {
        this.array = array;
        type = array.getClass();
        length = array.length;
    }

    @Serial
    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        byte[] piece = newPiece();
        for (long at = 0; at < array.data.byteSize(); at += piece.length) {
            int count = (int) Math.min(piece.length, array.data.byteSize() - at);
            MemorySegment.copy(array.data, at, MemorySegment.ofArray(piece), 0, count);
            out.write(piece, 0, count);
        }
    }

    @Serial
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        array = allocate();
        byte[] piece = newPiece();
        for (long at = 0; at < array.data.byteSize(); at += piece.length) {
            int count = (int) Math.min(piece.length, array.data.byteSize() - at);
            in.readFully(piece, 0, count);
            MemorySegment.copy(MemorySegment.ofArray(piece), 0, array.data, at, count);
        }
    }

    @Serial
    private Object readResolve() {
        return array;
    }

    private byte[] newPiece() {
        return new byte[(int) Math.min(PIECE_BYTES, array.data.byteSize())];
    }

    private TornadoNativeArray allocate() throws InvalidObjectException {
        if (type == null || type.getSuperclass() != TornadoNativeArray.class || length < 0) {
            throw new InvalidObjectException("There is no off-heap array of " + type + " and length " + length);
        }
        try {
            return type.getConstructor(int.class).newInstance(length);
        } catch (ReflectiveOperationException e) {
            throw new InvalidObjectException("Cannot create a " + type.getSimpleName() + " of length " + length, e);
        }
    }
}
