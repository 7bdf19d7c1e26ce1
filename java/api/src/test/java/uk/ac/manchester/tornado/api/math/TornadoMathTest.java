package uk.ac.manchester.tornado.api.math;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.vectors.Float2;

class TornadoMathTest {
    /** The arguments are where the textbook formulas fail. The results were computed with 300 bits. */
    @ParameterizedTest
    @CsvSource(textBlock = """
            log2, 1.0000000001, 1.4426951601859516e-10
            log2, 0.9999999, -1.4426951122643492e-07
            log2, 10.0, 3.321928094887362
            log2, 1e+300, 996.5784284662087
            log2, 5e-320, -1060.6950783304183
            asinh, 1e-10, 1e-10
            asinh, -0.5, -0.48121182505960347
            asinh, -100000000.0, -19.11382792451231
            asinh, 1e+300, 691.4686750787737
            acosh, 1.0000000001, 1.4142136208675862e-05
            acosh, 3.0, 1.762747174039086
            acosh, 1e+300, 691.4686750787737
            sinpi, 1e-20, 3.141592653589793e-20
            sinpi, 0.3, 0.8090169943749475
            sinpi, 0.9999999999, 3.1415929135263347e-10
            sinpi, -123456789.6, 0.9510565220816052
            cospi, 0.1, 0.9510565162951535
            cospi, 0.4999999999, 3.1415929135263347e-10
            cospi, -0.7, -0.587785252292473
            cospi, 123456789.6, 0.3090169765660799
            """)
    void functionsThatMathLacksAreAccurate(String name, double x, double exact) throws ReflectiveOperationException {
        double result = (double) TornadoMath.class.getMethod(name, double.class).invoke(null, x);
        assertEquals(exact, result, 2 * Math.ulp(exact));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "tanh", "floor", "ceil"})
    void floatFunctionsAreTheDoubleOnesRounded(String name) throws ReflectiveOperationException {
        for (float x : new float[] {-0f, 0.3f, -0.9f, 40.5f, Float.NaN, Float.POSITIVE_INFINITY}) {
            double exact = (double) Math.class.getMethod(name, double.class).invoke(null, x);
            assertEquals((float) exact, TornadoMath.class.getMethod(name, float.class).invoke(null, x));
        }
    }

    @Test
    void log2OfEveryPowerOfTwoIsExact() {
        for (int exponent = -1074; exponent <= 1023; exponent++) {
            assertEquals(exponent, TornadoMath.log2(Math.scalb(1.0, exponent)));
        }
    }

    @Test
    void specialValues() {
        assertEquals(Double.NEGATIVE_INFINITY, TornadoMath.log2(0.0));
        assertEquals(Double.NaN, TornadoMath.log2(-1.0));
        assertEquals(Double.NaN, TornadoMath.acosh(0.5));
        assertEquals(-0.0, TornadoMath.asinh(-0.0));
        assertEquals(-0.0, TornadoMath.sinpi(-3.0));
        assertEquals(0.0, TornadoMath.cospi(1.5));
        assertEquals(-1f, TornadoMath.cospi(7f));
        assertEquals(Double.NaN, TornadoMath.sinpi(Double.POSITIVE_INFINITY));
        assertEquals(Float.NaN, TornadoMath.signum(Float.NaN));
        assertEquals(Float.NaN, TornadoMath.clamp(Float.NaN, 0f, 1f));
    }

    @Test
    void halvesAreOrderedByValueNotByBits() {
        assertEquals(-2, TornadoMath.min(new HalfFloat(-1f), new HalfFloat(-2f)).getFloat32());
        assertEquals(-1, TornadoMath.max(new HalfFloat(-1f), new HalfFloat(-2f)).getFloat32());
    }

    @Test
    void vectorFunctionsWorkLaneByLane() {
        assertArrayEquals(new float[] {0, TornadoMath.sin(2f)}, TornadoMath.sin(new Float2(0, 2)).toArray());
    }

    @Test
    void comparesArrays() {
        float[] exact = {1, 0};
        float[] close = {1 + 2 * Math.ulp(1f), 0};
        assertTrue(TornadoMath.isEqual(exact, exact.clone()));
        assertFalse(TornadoMath.isEqual(exact, new float[] {1, -0f}));
        assertFalse(TornadoMath.isEqual(exact, new float[] {1, 0, 0}));
        assertEquals(2, TornadoMath.findULPDistance(close, exact));
        assertTrue(TornadoMath.isEqualULP(close, exact, 3));
        assertFalse(TornadoMath.isEqualULP(close, exact, 2));
        assertFalse(TornadoMath.isEqualTol(new float[] {Float.NaN, 0}, exact, 1));
    }
}
