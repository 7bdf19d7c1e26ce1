package tornado.samples;

import static org.junit.Assert.assertTrue;

import org.junit.Ignore;
import org.junit.Test;

/** Input for the tests of tornado-test: JUnit 4 tests whose outcomes depend on the options. */
public class Vintage {
    /** Shares its name with a test, as kernels often do. */
    public static void needsAssertions(Class<?> type) {
        assertTrue("assertions are off", type.desiredAssertionStatus());
    }

    @Test
    public void needsAssertions() {
        needsAssertions(Vintage.class);
    }

    @Test
    public void needsProperties() {
        assertTrue(Boolean.getBoolean("first") && Boolean.getBoolean("second"));
    }

    @Ignore("not today")
    @Test
    public void ignored() {
        throw new AssertionError();
    }
}
