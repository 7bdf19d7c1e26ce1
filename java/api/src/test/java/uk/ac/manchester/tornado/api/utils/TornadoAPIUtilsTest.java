package uk.ac.manchester.tornado.api.utils;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import uk.ac.manchester.tornado.api.types.HalfFloat;

class TornadoAPIUtilsTest {
    @ParameterizedTest
    @CsvSource({"512, 512", "512B, 512", "3KB, 3072", "4GB, 4294967296"})
    void parsesSizes(String size, long bytes) {
        assertEquals(bytes, TornadoAPIUtils.parseSize(size));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "GB", "-1", "1.5GB", "4XB", "8EB"})
    void namesABadSize(String size) {
        Exception e = assertThrows(IllegalArgumentException.class, () -> TornadoAPIUtils.parseSize(size));
        assertTrue(e.getMessage().contains(size));
    }

    @Test
    void choosesTheLargestUnitReached() {
        assertEquals("1023 B", TornadoAPIUtils.humanReadableByteCount(1023, false));
        assertEquals(String.format("%.1f kB", 1.5), TornadoAPIUtils.humanReadableByteCount(1500, true));
        assertEquals(String.format("%.2f GB", 2048.0), TornadoAPIUtils.formatBytes(1L << 41));
    }

    @Test
    void recognisesPrimitives() {
        assertEquals(char.class, TornadoAPIUtils.toUnboxedPrimitiveClass(Character.class));
        assertTrue(TornadoAPIUtils.isBoxedPrimitive(new HalfFloat(1f)));
        assertFalse(TornadoAPIUtils.isBoxedPrimitive("1"));
        assertFalse(TornadoAPIUtils.isBoxedPrimitiveClass(int.class));
        assertTrue(TornadoAPIUtils.isPrimitiveArray(float[][].class));
        assertFalse(TornadoAPIUtils.isPrimitiveArray(String[].class));
    }
}
