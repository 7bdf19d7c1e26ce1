package tornado.benchmarks.suite;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** A workload's array: a Java array of any dimension, or an off-heap one. A native twin sees its rows end to end. */
public final class Data {
    private static final long ALIGNMENT = 64;

    /** What the kernels do with it. */
    public enum Role {
        INPUT(1), OUTPUT(1), UPDATED(2), SCRATCH(0);

        private final int passes;

        Role(int passes) {
            this.passes = passes;
        }
    }

    private final Object array;
    private final Role role;
    private final List<Object> rows = new ArrayList<>();
    private final MemorySegment initial;
    private double share = 1;

    Data(Object array, Role role) {
        this.array = array;
        this.role = role;
        collectRows(array);
        initial = role == Role.UPDATED ? copy() : null;
    }

    /** The array itself. */
    public Object array() {
        return array;
    }

    /** What the kernels do with it. */
    public Role role() {
        return role;
    }

    /** Whether it is brought back and checked. */
    public boolean isResult() {
        return role == Role.OUTPUT || role == Role.UPDATED;
    }

    /** The size of all its elements. */
    public long bytes() {
        return rows.stream().mapToLong(row -> bytesOf(row).byteSize()).sum();
    }

    /** Its elements in native memory: an off-heap array's own, and otherwise a copy. */
    public MemorySegment toNative() {
        return array instanceof TornadoNativeArray offHeap ? offHeap.getSegment() : copy();
    }

    /** Sets all its elements. */
    public void copyFrom(MemorySegment source) {
        long offset = 0;
        for (Object row : rows) {
            MemorySegment bytes = bytesOf(row);
            bytes.copyFrom(source.asSlice(offset, bytes.byteSize()));
            offset += bytes.byteSize();
            if (row instanceof boolean[] flags) {
                for (int i = 0; i < flags.length; i++) {
                    flags[i] = bytes.get(ValueLayout.JAVA_BYTE, i) != 0;
                }
            }
        }
    }

    /** Gives a copy of an array that is updated in place its first contents. */
    public void restore(MemorySegment copy) {
        if (role == Role.UPDATED) {
            copy.copyFrom(initial);
        }
    }

    /** Gives an array that is updated in place its first contents. */
    public void restore() {
        if (role == Role.UPDATED) {
            copyFrom(initial);
        }
    }

    /** Restores it or, if it is an output, sets every bit, which makes a NaN. */
    void poison() {
        restore();
        if (role == Role.OUTPUT) {
            copyFrom(toNative().fill((byte) -1));
        }
    }

    long compulsoryBytes() {
        return Math.round(share * role.passes * bytes());
    }

    void useOnly(double part) {
        share = part;
    }

    MemorySegment copy() {
        MemorySegment copy = Arena.ofAuto().allocate(bytes(), ALIGNMENT);
        long offset = 0;
        for (Object row : rows) {
            MemorySegment bytes = bytesOf(row);
            copy.asSlice(offset).copyFrom(bytes);
            offset += bytes.byteSize();
        }
        return copy;
    }

    Element element() {
        return switch (rows.getFirst()) {
            case double[] row -> Element.DOUBLE;
            case DoubleArray row -> Element.DOUBLE;
            case float[] row -> Element.FLOAT;
            case FloatArray row -> Element.FLOAT;
            case HalfFloatArray row -> Element.HALF;
            case TornadoNativeArray row -> Element.integer(row.getElementSize());
            case long[] row -> Element.LONG;
            case int[] row -> Element.INT;
            case short[] row -> Element.SHORT;
            case char[] row -> Element.SHORT;
            default -> Element.BYTE;
        };
    }

    private void collectRows(Object part) {
        if (part instanceof Object[] parts) {
            for (Object inner : parts) {
                collectRows(inner);
            }
        } else {
            rows.add(part);
        }
    }

    /** A view of the row, except for booleans, which have none and are copied. */
    private static MemorySegment bytesOf(Object row) {
        return switch (row) {
            case TornadoNativeArray offHeap -> offHeap.getSegment();
            case double[] values -> MemorySegment.ofArray(values);
            case float[] values -> MemorySegment.ofArray(values);
            case long[] values -> MemorySegment.ofArray(values);
            case int[] values -> MemorySegment.ofArray(values);
            case short[] values -> MemorySegment.ofArray(values);
            case char[] values -> MemorySegment.ofArray(values);
            case byte[] values -> MemorySegment.ofArray(values);
            case boolean[] flags -> {
                byte[] values = new byte[flags.length];
                for (int i = 0; i < flags.length; i++) {
                    values[i] = (byte) (flags[i] ? 1 : 0);
                }
                yield MemorySegment.ofArray(values);
            }
            default -> throw new IllegalArgumentException("a " + row.getClass().getName() + " is not an array");
        };
    }
}
