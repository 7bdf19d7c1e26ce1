package uk.ac.manchester.tornado.api.types;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import java.util.function.DoubleToIntFunction;
import java.util.function.IntToDoubleFunction;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks every bit pattern, and both sides of every rounding boundary, against the definition of each format. */
class NarrowFloatsTest {
    /** {@code largest} is the pattern of the greatest finite number. */
    record Format(String name, int exponentBits, int mantissaBits, int largest, boolean hasInfinity,
            boolean tiesToEven, IntToDoubleFunction decoder, DoubleToIntFunction encoder) {
        int sign() {
            return 1 << (exponentBits + mantissaBits);
        }

        int overflow() {
            return hasInfinity ? largest + 1 : largest;
        }

        /** Returns the value that a positive pattern would have if the format had no infinity or NaN. */
        double value(int bits) {
            int exponent = bits >> mantissaBits;
            double fraction = Math.scalb((double) (bits % (1 << mantissaBits)), -mantissaBits);
            int bias = (1 << (exponentBits - 1)) - 1;
            return exponent == 0 ? Math.scalb(fraction, 1 - bias) : Math.scalb(1 + fraction, exponent - bias);
        }

        void assertEncodes(int bits, float value) {
            int mask = 2 * sign() - 1;
            assertEquals(bits, encoder.applyAsInt(value) & mask, () -> Float.toHexString(value));
            assertEquals(bits | sign(), encoder.applyAsInt(-value) & mask, () -> Float.toHexString(-value));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private static final Format HALF = new Format("half", 5, 10, 0x7BFF, true, true,
            bits -> new HalfFloat((short) bits).getFloat32(), x -> new HalfFloat((float) x).getHalfFloatValue());

    static List<Format> formats() {
        return List.of(HALF,
                new Format("bfloat16", 8, 7, 0x7F7F, true, false,
                        bits -> BFloat16.bf16ToFloat((short) bits), x -> BFloat16.bf16FromFloat((float) x)),
                new Format("E4M3", 4, 3, 0x7E, false, false,
                        bits -> FP8.e4m3ToFloat((byte) bits), x -> FP8.e4m3FromFloat((float) x)),
                new Format("E5M2", 5, 2, 0x7B, true, false,
                        bits -> FP8.e5m2ToFloat((byte) bits), x -> FP8.e5m2FromFloat((float) x)));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void decodesEveryPattern(Format format) {
        for (int bits = 0; bits < format.sign(); bits++) {
            double special = bits == format.overflow() ? Double.POSITIVE_INFINITY : Double.NaN;
            double expected = bits <= format.largest() ? format.value(bits) : special;
            assertEquals(expected, format.decoder().applyAsDouble(bits));
            assertEquals(-expected, format.decoder().applyAsDouble(bits | format.sign()));
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void roundsToTheNearestNumber(Format format) {
        for (int below = 0; below <= format.largest(); below++) {
            int above = Math.min(below + 1, format.overflow());
            float tie = (float) ((format.value(below) + format.value(below + 1)) / 2);
            format.assertEncodes(below, (float) format.value(below));
            format.assertEncodes(below, Math.nextDown(tie));
            format.assertEncodes(format.tiesToEven() && below % 2 == 0 ? below : above, tie);
            format.assertEncodes(above, Math.nextUp(tie));
        }
    }

    @ParameterizedTest
    @MethodSource("formats")
    void encodesValuesFarOutOfRange(Format format) {
        for (float tiny = (float) (format.value(1) / 4); tiny > 0; tiny /= 2) {
            format.assertEncodes(0, tiny);
        }
        for (float huge = (float) format.value(format.largest() + 1); Float.isFinite(huge); huge *= 2) {
            format.assertEncodes(format.overflow(), huge);
        }
        format.assertEncodes(format.overflow(), Float.POSITIVE_INFINITY);
        for (int nan : new int[] {0x7F800001, 0x7FC00000, 0x7FFFFFFF, 0xFFFFFFFF}) {
            int bits = format.encoder().applyAsInt(Float.intBitsToFloat(nan));
            assertEquals(Double.NaN, format.decoder().applyAsDouble(bits));
        }
    }

    @Test
    void theMaximaAreTheLargestPatterns() {
        assertEquals(BFloat16.BF16_MAX, BFloat16.bf16ToFloat((short) 0x7F7F));
        assertEquals(FP8.E4M3_MAX, FP8.e4m3ToFloat((byte) 0x7E));
        assertEquals(FP8.E5M2_MAX, FP8.e5m2ToFloat((byte) 0x7B));
    }

    @Test
    void halfArithmeticRoundsTheExactResultOnce() {
        Random random = new Random(1);
        for (int i = 0; i < 100_000; i++) {
            HalfFloat a = new HalfFloat((short) random.nextInt(1, 0x7C00));
            HalfFloat b = new HalfFloat((short) random.nextInt(1, 0x7C00));
            double x = a.getFloat32();
            double y = b.getFloat32();
            assertEquals(nearestHalf(x + y), HalfFloat.add(a, b).getFloat32());
            assertEquals(nearestHalf(x - y), HalfFloat.sub(a, b).getFloat32());
            assertEquals(nearestHalf(x * y), HalfFloat.mult(a, b).getFloat32());
            assertEquals(nearestHalf(x / y), HalfFloat.div(a, b).getFloat32());
        }
    }

    private static double nearestHalf(double exact) {
        double ulp = Math.scalb(1.0, Math.max(Math.getExponent(exact), -14) - HALF.mantissaBits());
        double rounded = Math.rint(exact / ulp) * ulp;
        return Math.abs(rounded) > HALF.value(HALF.largest()) ? rounded * Double.POSITIVE_INFINITY : rounded;
    }
}
