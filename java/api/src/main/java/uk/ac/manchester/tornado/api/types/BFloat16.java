package uk.ac.manchester.tornado.api.types;

/** Conversions for bfloat16, the upper half of a float, kept in a {@code short}. */
public final class BFloat16 {
    /** The largest finite bfloat16. */
    public static final float BF16_MAX = 0x1.FEp127f;

    private static final short NAN = 0x7FC0;

    private BFloat16() {
    }

    /** {@return the float that the bits stand for, which is exact} */
    public static float bf16ToFloat(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    /** {@return the bits of the nearest bfloat16} Ties round away from zero, and overflow gives an infinity. */
    public static short bf16FromFloat(float value) {
        return value != value ? NAN : (short) ((Float.floatToRawIntBits(value) + 0x8000) >>> 16);
    }
}
