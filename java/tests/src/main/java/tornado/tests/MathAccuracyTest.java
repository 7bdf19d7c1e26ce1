package tornado.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MathAccuracyTest {
    @ParameterizedTest
    @EnumSource
    void staysWithinItsBoundAndGetsSpecialValuesRight(MathAccuracy.Function function) {
        MathAccuracy.Worst worst = MathAccuracy.measure(function, 10_000);
        assertTrue(worst.asFloat().ulps() <= function.floatBound, "float: " + worst.asFloat());
        assertTrue(worst.asDouble().ulps() <= function.doubleBound, "double: " + worst.asDouble());
    }
}
