package tornado.samples;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Input for the tests of tornado-test: a class that fails before any of its tests starts. */
class BrokenSetUp {
    @BeforeAll
    static void setUp() {
        throw new IllegalStateException("no fixture");
    }

    @Test
    void neverStarts() {
        throw new AssertionError();
    }
}
