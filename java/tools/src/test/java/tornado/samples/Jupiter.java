package tornado.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input for the tests of tornado-test: JUnit 5 tests with every outcome. */
class Jupiter {
    @Test
    void bailOutIsOff() {
        assertEquals("false", System.getProperty("tornado.recover.bailout"));
    }

    @Test
    void fails() {
        assertEquals(1, 2);
    }

    @Test
    void assumes() {
        assumeTrue(false, "needs a quantum device");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void takesParameters(int value) {
        assertTrue(value > 0);
    }
}
