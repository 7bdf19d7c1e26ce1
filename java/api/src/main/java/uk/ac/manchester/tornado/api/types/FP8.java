package uk.ac.manchester.tornado.api.types;

/**
 * Conversions for the two 8-bit floating-point formats, kept in a {@code byte}. E4M3 has four exponent bits, three
 * mantissa bits and no infinity. E5M2 is the upper half of a binary16. Ties round away from zero.
 */
public final class FP8 {
    /** The largest E4M3 number. */
    public static final float E4M3_MAX = 448f;

    /** The largest finite E5M2 number. */
    public static final float E5M2_MAX = 57344f;

    private static final int SIGN = 0x80;
    private static final int NAN = 0x7F;
    private static final int E4M3_LARGEST = 0x7E;
    private static final int E5M2_INFINITY = 0x7C;
    private static final int FLOAT_MANTISSA_BITS = 23;

    private FP8() {
    }

    /** {@return the float that the E4M3 bits stand for, which is exact} */
    public static float e4m3ToFloat(byte bits) {
        int magnitude = bits & (SIGN - 1);
        // Laid over a binary16, whose exponent bias is 8 greater, the fields give the value divided by 2^8.
        short half = (short) ((bits & SIGN) << 8 | magnitude << 7);
        return magnitude == NAN ? Float.NaN : Float.float16ToFloat(half) * 0x1p8f;
    }

    /** {@return the float that the E5M2 bits stand for, which is exact} */
    public static float e5m2ToFloat(byte bits) {
        return Float.float16ToFloat((short) (bits << 8));
    }

    /** {@return the bits of the nearest E4M3 number} Overflow gives the largest number of that sign. */
    public static byte e4m3FromFloat(float value) {
        return encode(value, 3, -6, E4M3_LARGEST);
    }

    /** {@return the bits of the nearest E5M2 number} Overflow gives an infinity. */
    public static byte e5m2FromFloat(float value) {
        return encode(value, 2, -14, E5M2_INFINITY);
    }

    private static byte encode(float value, int mantissaBits, int minExponent, int overflow) {
        int bits = Float.floatToRawIntBits(value);
        int exponent = (bits >>> FLOAT_MANTISSA_BITS & 0xFF) - Float.MAX_EXPONENT;
        int leadingOne = 1 << FLOAT_MANTISSA_BITS;
        int significand = bits & (leadingOne - 1) | leadingOne;
        // A subnormal result loses further bits; past 25 nothing is left, even after rounding.
        int dropped = Math.min(FLOAT_MANTISSA_BITS - mantissaBits + Math.max(minExponent - exponent, 0), 25);
        int rounded = (significand + (1 << (dropped - 1))) >> dropped;
        // The leading one, and any carry from rounding, add into the exponent field.
        int magnitude = (Math.max(exponent - minExponent, 0) << mantissaBits) + rounded;
        return (byte) (value != value ? NAN : bits >>> 24 & SIGN | Math.min(magnitude, overflow));
    }
}
