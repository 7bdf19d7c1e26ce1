package uk.ac.manchester.tornado.internal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows that a matrix had when this was made. A matrix is an array of primitives with several dimensions. Its rows
 * are the innermost arrays, and its planes those in between. On a device the distinct rows lie end to end.
 *
 * <p>The native library reads the fields. What has to be done for each row is done here, as a call from native code
 * costs as much as comparing a hundred references.
 */
final class RowSnapshot {
    private final Object[] rows;
    /** Two ints for each element of the matrix and then of its planes: where that array starts, and its length. */
    private final int[] table;
    /** The length at each depth. Empty unless all the arrays at a depth are distinct, equally long and not empty. */
    private final int[] lengths;
    private final long bytes;
    private boolean repeatsRows;
    private int emptyRows;

    /** The matrix and its planes, and what they held. */
    private final List<Object[]> holders = new ArrayList<>();
    private final List<Object[]> copies = new ArrayList<>();
    /** Where each row starts among the elements, and each plane among the table's entries. */
    private final Map<Object, Integer> starts = new IdentityHashMap<>();
    private final long[] rowStarts;
    /** Null for booleans. */
    private final ValueLayout element;

    RowSnapshot(Object[] matrix) {
        List<Object> distinct = new ArrayList<>();
        table = listEntries(matrix, distinct);
        rows = distinct.toArray();
        rowStarts = new long[rows.length + 1];
        for (int i = 0; i < rows.length; i++) {
            rowStarts[i + 1] = rowStarts[i] + Array.getLength(rows[i]);
        }
        String type = matrix.getClass().getName();
        element = layoutOf(type.charAt(type.length() - 1));
        bytes = rowStarts[rows.length] * elementBytes();
        lengths = commonLengths(type.length() - 1, matrix.length);
    }

    /** Returns false once a row or a plane has been replaced. */
    boolean isCurrent() {
        for (int k = 0; k < holders.size(); k++) {
            Object[] now = holders.get(k);
            Object[] then = copies.get(k);
            for (int i = 0; i < now.length; i++) {
                if (now[i] != then[i]) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Returns whether an array is one of the rows or planes, or whether another snapshot has one of the rows. */
    boolean shares(Object other) {
        if (!(other instanceof RowSnapshot snapshot)) {
            return starts.containsKey(other);
        }
        if (snapshot.rows.length > rows.length) {
            return snapshot.shares(this);
        }
        for (int i = 0; snapshot.element == element && i < snapshot.rows.length; i++) {
            if (starts.containsKey(snapshot.rows[i])) {
                return true;
            }
        }
        return false;
    }

    /** Copies between all of {@code buffer} and the rows' elements from byte {@code offset} on. */
    void copy(long offset, ByteBuffer buffer, boolean toRows) {
        MemorySegment memory = MemorySegment.ofBuffer(buffer);
        long first = offset / elementBytes();
        long end = first + buffer.capacity() / elementBytes();
        int found = Arrays.binarySearch(rowStarts, first);
        for (int row = found >= 0 ? found : -found - 2; rowStarts[row] < end; row++) {
            long from = Math.max(first, rowStarts[row]);
            int count = (int) (Math.min(end, rowStarts[row + 1]) - from);
            int index = (int) (from - rowStarts[row]);
            long place = (from - first) * elementBytes();
            if (element == null) {
                copyBooleans((boolean[]) rows[row], index, buffer.slice((int) place, count), toRows);
            } else if (toRows) {
                MemorySegment.copy(memory, element, place, rows[row], index, count);
            } else {
                MemorySegment.copy(rows[row], index, memory, element, place, count);
            }
        }
    }

    private static void copyBooleans(boolean[] row, int index, ByteBuffer buffer, boolean toRow) {
        for (int i = 0; i < buffer.capacity(); i++) {
            if (toRow) {
                row[index + i] = buffer.get(i) != 0;
            } else {
                buffer.put(i, row[index + i] ? (byte) 1 : 0);
            }
        }
    }

    /** Goes breadth first, so that the entries of one depth follow each other. */
    private int[] listEntries(Object[] matrix, List<Object> distinct) {
        int[] entries = {};
        int used = 0;
        int nextEntry = matrix.length;
        int nextElement = 0;
        holders.add(matrix);
        for (int k = 0; k < holders.size(); k++) {
            Object[] parts = holders.get(k).clone();
            copies.add(parts);
            if (used + 2 * parts.length > entries.length) {
                entries = Arrays.copyOf(entries, 2 * nextEntry);
            }
            for (Object part : parts) {
                int length = part == null ? -1 : Array.getLength(part);
                int start = part instanceof Object[] ? nextEntry : nextElement;
                Integer earlier = part == null ? Integer.valueOf(0) : starts.putIfAbsent(part, start);
                entries[used++] = earlier != null ? earlier : start;
                entries[used++] = length;
                repeatsRows |= part != null && earlier != null;
                if (earlier != null) {
                    continue;
                }
                emptyRows += length == 0 ? 1 : 0;
                if (part instanceof Object[] plane) {
                    holders.add(plane);
                    nextEntry += length;
                } else {
                    distinct.add(part);
                    nextElement += length;
                }
            }
        }
        return entries;
    }

    private int[] commonLengths(int dimensions, int outermost) {
        int[] common = new int[dimensions];
        common[0] = outermost;
        boolean isRectangular = !repeatsRows && outermost > 0;
        for (int depth = 1, entry = 0, count = outermost; isRectangular && depth < dimensions; depth++) {
            common[depth] = table[2 * entry + 1];
            for (int end = entry + count; entry < end; entry++) {
                isRectangular &= table[2 * entry + 1] == common[depth] && common[depth] > 0;
            }
            count *= common[depth];
        }
        return isRectangular ? common : new int[0];
    }

    private long elementBytes() {
        return element == null ? 1 : element.byteSize();
    }

    private static ValueLayout layoutOf(char descriptor) {
        return switch (descriptor) {
            case 'B' -> ValueLayout.JAVA_BYTE;
            case 'C' -> ValueLayout.JAVA_CHAR_UNALIGNED;
            case 'S' -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case 'I' -> ValueLayout.JAVA_INT_UNALIGNED;
            case 'J' -> ValueLayout.JAVA_LONG_UNALIGNED;
            case 'F' -> ValueLayout.JAVA_FLOAT_UNALIGNED;
            case 'D' -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
            default -> null;
        };
    }
}
