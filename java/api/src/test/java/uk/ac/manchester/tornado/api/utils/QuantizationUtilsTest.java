package uk.ac.manchester.tornado.api.utils;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.types.arrays.Int8Array;

class QuantizationUtilsTest {
    @Test
    void packedBytesAreSignedAndTheSumWraps() {
        assertEquals(4 * 128 * 128 + 1, QuantizationUtils.dp4a_packed(0x80808080, 0x80808080, 1));
        assertEquals(-1 * 5 + 2 * 6 + 3 * -7 + 4 * 8, QuantizationUtils.dp4a_packed(0xFF020304, 0x0506F908, 0));
        assertEquals(Integer.MIN_VALUE, QuantizationUtils.dp4a_packed(1, 1, Integer.MAX_VALUE));
    }

    @Test
    void readsFourElementsFromEachOffset() {
        byte[] bytes = {9, -1, 2, -3, 4};
        Int8Array array = Int8Array.fromArray(bytes);
        int expected = 100 - 9 - 2 - 6 - 12;
        assertEquals(expected, QuantizationUtils.dp4a(array, 1, array, 0, 100));
        assertEquals(expected, QuantizationUtils.dp4a(array, 0, bytes, 1, 100));
        assertThrows(IndexOutOfBoundsException.class, () -> QuantizationUtils.dp4a(array, 2, array, 0, 0));
        assertThrows(IndexOutOfBoundsException.class, () -> QuantizationUtils.dp4a(array, 1L << 32, array, 0, 0));
    }
}
