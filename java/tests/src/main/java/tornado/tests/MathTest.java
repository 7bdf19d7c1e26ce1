package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Kernels.kernel;
import static tornado.tests.harness.Operands.onDoubles;
import static tornado.tests.harness.Operands.onFloats;
import static tornado.tests.harness.Operands.onInts;
import static tornado.tests.harness.Operands.onLongs;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** The library functions that are exact. {@link MathAccuracyTest} has those that are not. */
class MathTest {
    @Test
    void integerMinMaxAbs() {
        onLongs((a, b) -> new long[] {Math.min(a, b), Math.max(a, b), Math.abs(a), Math.min((int) a, (int) b),
            Math.max((int) a, (int) b), Math.abs((int) a), Math.clamp(a, -5, 300), Math.clamp(a, -5L, 1L << 40)})
                .check();
    }

    @Test
    void floatMinMaxKeepNaNAndTheSignOfZero() {
        onFloats((a, b) -> new double[] {Math.min(a, b), Math.max(a, b), Math.abs(a), Float.min(a, b),
            Math.clamp(a, -1f, 2f)}).check();
        onDoubles((a, b) -> new double[] {Math.min(a, b), Math.max(a, b), Math.abs(a), Double.max(a, b),
            Math.clamp(a, 0.0, 2.0)}).check();
    }

    @Test
    void rounding() {
        onFloats((a, b) -> new double[] {Math.round(a), Math.floor(a), Math.ceil(a), Math.rint(a)}).check();
        onDoubles((a, b) -> new double[] {Math.round(a) >> 32, (int) Math.round(a), Math.floor(a), Math.ceil(a),
            Math.rint(a)}).check();
    }

    @Test
    void squareRootAndFma() {
        onFloats((a, b) -> new double[] {(float) Math.sqrt(a), TornadoMath.sqrt(a), Math.fma(a, b, -a)}).check();
        onDoubles((a, b) -> new double[] {Math.sqrt(a), TornadoMath.sqrt(a), Math.fma(a, b, -a),
            Math.IEEEremainder(a, b)}).check();
    }

    @Test
    void signsAndNeighbours() {
        onFloats((a, b) -> new double[] {Math.signum(a), Math.copySign(a, b == b ? b : 1), Math.ulp(a), Math.nextUp(a),
            Math.nextDown(a), Math.nextAfter(a, b), Math.getExponent(a), Math.scalb(a, (int) b)}).check();
        onDoubles((a, b) -> new double[] {Math.signum(a), Math.copySign(a, b == b ? b : 1), Math.ulp(a), Math.nextUp(a),
            Math.nextDown(a), Math.nextAfter(a, b), Math.getExponent(a), Math.scalb(a, (int) b), Math.toRadians(a),
            Math.toDegrees(a)}).check();
    }

    @Test
    void flooredAndCeiledDivision() {
        onInts((a, b) -> new long[] {Math.floorDiv(a, b | 1), Math.floorMod(a, b | 1), Math.ceilDiv(a, b | 1),
            Math.ceilMod(a, b | 1)}).check();
        onLongs((a, b) -> new long[] {Math.floorDiv(a, b | 1), Math.floorMod(a, b | 1), Math.floorMod(a, 7),
            Math.multiplyHigh(a, b), Math.unsignedMultiplyHigh(a, b), Math.multiplyFull((int) a, (int) b)}).check();
    }

    @Test
    void exactOperationsThatDoNotOverflow() {
        onInts((a, b) -> new long[] {Math.addExact(a >> 1, b >> 1), Math.subtractExact((long) a, b),
            Math.multiplyExact((short) a, (short) b), Math.multiplyExact((long) a, b), Math.toIntExact(a),
            Math.negateExact((long) a)}).check();
    }

    @Test
    void strictMathWhereItIsExact() {
        onDoubles((a, b) -> new double[] {StrictMath.sqrt(a), StrictMath.floor(a), StrictMath.ceil(a),
            StrictMath.rint(a), StrictMath.abs(a), StrictMath.min(a, b), StrictMath.max((float) a, (float) b),
            StrictMath.signum(a), StrictMath.round((float) a), StrictMath.fma(a, b, a), StrictMath.copySign(a, b)})
                .check();
    }

    @Test
    void tornadoMathOnFloats() {
        onFloats((a, b) -> new double[] {TornadoMath.signum(a), TornadoMath.clamp(a, -1f, 2f), TornadoMath.abs(a),
            TornadoMath.min(a, b), TornadoMath.max(a, b), TornadoMath.floor(a), TornadoMath.ceil(a),
            TornadoMath.fract(a), TornadoMath.toRadians(a), TornadoMath.floatPI()}).check();
    }

    @Test
    void tornadoMathOnDoubles() {
        onDoubles((a, b) -> new double[] {TornadoMath.signum(a), TornadoMath.clamp(a, -1d, 2d), TornadoMath.abs(a),
            TornadoMath.min(a, b), TornadoMath.max(a, b), TornadoMath.floor(a), TornadoMath.ceil(a),
            TornadoMath.fract(a), TornadoMath.toRadians(a), TornadoMath.PI()}).check();
    }

    @Test
    void tornadoMathOnIntegers() {
        onLongs((a, b) -> new long[] {TornadoMath.abs(a), TornadoMath.abs((int) a), TornadoMath.abs((short) a),
            TornadoMath.abs((byte) a), TornadoMath.min(a, b), TornadoMath.max((int) a, (int) b),
            TornadoMath.min((short) a, (short) b), TornadoMath.max((byte) a, (byte) b), TornadoMath.clamp(a, -3L, 70L),
            TornadoMath.clamp((int) a, -3, 70), TornadoMath.clamp((byte) a, (byte) -3, (byte) 70)}).check();
    }

    @Test
    void tornadoMathRelations() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                float[] a = {in[i], 1};
                float[] b = {Math.nextUp(in[i]), i % 2};
                out[i] = (TornadoMath.isEqual(a, b) ? 1 : 0) + (TornadoMath.isEqualTol(a, b, 0.5f) ? 2 : 0)
                        + (TornadoMath.isEqualULP(a, b, 2f) ? 4 : 0)
                        + (TornadoMath.isEqual(new int[] {i % 3}, new int[] {1}) ? 8 : 0);
            }
        }, floats(N), new int[N]).check();
    }

    @Test
    void integerBitFunctions() {
        onInts((a, b) -> new long[] {Integer.bitCount(a), Integer.numberOfLeadingZeros(a),
            Integer.numberOfTrailingZeros(a), Integer.highestOneBit(a), Integer.lowestOneBit(a), Integer.reverse(a),
            Integer.reverseBytes(a), Integer.rotateLeft(a, b), Integer.rotateRight(a, b), Integer.signum(a),
            Integer.compress(a, b), Integer.expand(a, b), Short.reverseBytes((short) a)}).check();
    }

    @Test
    void longBitFunctions() {
        onLongs((a, b) -> new long[] {Long.bitCount(a), Long.numberOfLeadingZeros(a), Long.numberOfTrailingZeros(a),
            Long.highestOneBit(a), Long.lowestOneBit(a), Long.reverse(a), Long.reverseBytes(a),
            Long.rotateLeft(a, (int) b), Long.rotateRight(a, (int) b), Long.signum(a), Long.hashCode(a)}).check();
    }

    @Test
    void unsignedOperations() {
        onLongs((a, b) -> new long[] {Long.compareUnsigned(a, b), Long.divideUnsigned(a, b | 1),
            Long.remainderUnsigned(a, b | 1), Long.compare(a, b), Integer.compareUnsigned((int) a, (int) b),
            Integer.divideUnsigned((int) a, (int) b | 1), Integer.remainderUnsigned((int) a, (int) b | 1),
            Integer.toUnsignedLong((int) a), Byte.toUnsignedInt((byte) a), Short.toUnsignedInt((short) a)}).check();
    }

    @Test
    void floatBitFunctions() {
        onFloats((a, b) -> new double[] {Float.floatToIntBits(a / b), Float.floatToRawIntBits(a),
            Float.intBitsToFloat(Float.floatToIntBits(a) ^ 1), Float.compare(a, b), Float.isNaN(a) ? 1 : 0,
            Float.isInfinite(a) ? 1 : 0, Float.isFinite(a) ? 1 : 0, Float.float16ToFloat(Float.floatToFloat16(a))})
                .check();
    }

    @Test
    void doubleBitFunctions() {
        onDoubles((a, b) -> new double[] {Double.doubleToLongBits(a / b) >> 32, (int) Double.doubleToRawLongBits(a),
            Double.longBitsToDouble(Double.doubleToLongBits(a) ^ 1), Double.compare(a, b), Double.isNaN(a) ? 1 : 0,
            Double.isInfinite(a) ? 1 : 0, Double.isFinite(a) ? 1 : 0}).check();
    }

    @Test
    void doubleMathOnFloatOperandsKeepsDoubleAccuracy() {
        kernel((in, out) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                out[2 * i] = Math.exp(in[i]);
                out[2 * i + 1] = Math.pow(Math.abs(in[i]), 0.3f);
            }
        }, floats(N), new double[2 * N]).within(4).check();
    }
}
