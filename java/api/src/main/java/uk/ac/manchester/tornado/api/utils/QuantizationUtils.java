package uk.ac.manchester.tornado.api.utils;

import uk.ac.manchester.tornado.api.types.arrays.Int8Array;

/** Dot products of signed bytes, four at a time, which NVIDIA GPUs do in one instruction (DP4A). */
public class QuantizationUtils {
    /** Creates an instance, which has no state. */
    public QuantizationUtils() {
    }

    /** {@return {@code c} plus the dot product of the four signed bytes of {@code a} and those of {@code b}} */
    public static int dp4a_packed(int a, int b, int c) {
        int sum = c;
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            sum += (byte) (a >> shift) * (byte) (b >> shift);
        }
        return sum;
    }

    /** {@return {@code c} plus the dot product of four elements of each array, from the offsets on} */
    public static int dp4a(Int8Array a, long offsetA, Int8Array b, long offsetB, int c) {
        return dp4a_packed(pack(a, offsetA), pack(b, offsetB), c);
    }

    /** {@return {@code c} plus the dot product of four elements of each array, from the offsets on} */
    public static int dp4a(Int8Array a, long offsetA, byte[] b, long offsetB, int c) {
        int i = index(offsetB);
        return dp4a_packed(pack(a, offsetA), pack(b[i], b[i + 1], b[i + 2], b[i + 3]), c);
    }

    /** {@return the real value of a dot product of two quantised vectors, given the scale of each} */
    public static float dequantizeFusedResult(int dotProduct, float weightScale, float inputScale) {
        return dotProduct * weightScale * inputScale;
    }

    private static int pack(Int8Array array, long offset) {
        int i = index(offset);
        return pack(array.get(i), array.get(i + 1), array.get(i + 2), array.get(i + 3));
    }

    private static int pack(byte b0, byte b1, byte b2, byte b3) {
        return b0 & 0xFF | (b1 & 0xFF) << 8 | (b2 & 0xFF) << 16 | b3 << 24;
    }

    private static int index(long offset) {
        if ((int) offset != offset) {
            throw new IndexOutOfBoundsException("The offset is beyond the range of any array");
        }
        return (int) offset;
    }
}
