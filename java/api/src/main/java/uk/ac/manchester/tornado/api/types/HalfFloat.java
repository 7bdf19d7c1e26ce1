package uk.ac.manchester.tornado.api.types;

import java.io.Serial;
import java.io.Serializable;

/** An immutable IEEE 754 binary16 number. Each operation rounds to the nearest half, ties to even. */
public final class HalfFloat implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private final short bits;

    /** Creates the half nearest to a float. */
    public HalfFloat(float value) {
        bits = Float.floatToFloat16(value);
    }

    /** Creates the half that has these bits. */
    public HalfFloat(short bits) {
        this.bits = bits;
    }

    // A float has more than twice a half's precision, so rounding first to float does not change these results.

    /** {@return {@code a + b}} */
    public static HalfFloat add(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() + b.getFloat32());
    }

    /** {@return {@code a - b}} */
    public static HalfFloat sub(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() - b.getFloat32());
    }

    /** {@return {@code a * b}} */
    public static HalfFloat mult(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() * b.getFloat32());
    }

    /** {@return {@code a / b}} */
    public static HalfFloat div(HalfFloat a, HalfFloat b) {
        return new HalfFloat(a.getFloat32() / b.getFloat32());
    }

    /** {@return the bits of this number} */
    public short getHalfFloatValue() {
        return bits;
    }

    /** {@return this number as a float, which is exact} */
    public float getFloat32() {
        return Float.float16ToFloat(bits);
    }

    @Override
    public String toString() {
        return String.format("HalfFloat: %.4f", getFloat32());
    }
}
