package tornado.samples;

import static org.junit.Assert.assertTrue;

import org.junit.Ignore;
import org.junit.Test;

/** Input for the tests of tornado-test: JUnit 4 tests whose outcomes depend on the options. */
public class Vintage {
    @Test
    public void needsAssertions() {
        assertTrue("assertions are off", Vintage.class.desiredAssertionStatus());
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
