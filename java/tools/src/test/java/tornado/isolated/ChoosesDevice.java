package tornado.isolated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** Input for the tests of tornado-test: passes a second time only if what it set has been undone. */
class ChoosesDevice {
    @Test
    void leavesPropertiesBehind() {
        assertNull(System.setProperty("s0.t0.device", "5:5"));
        assertEquals("0:0", System.setProperty("given.device", "6:6"));
        assertEquals(24, TornadoNativeArray.ARRAY_HEADER);
    }
}
