package uk.ac.manchester.tornado.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SparkAssignmentTest {
    @Test
    void withoutSparkNothingIsAssigned() {
        assertNull(SparkAssignment.address());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1     |              | 1
            3     | 2,3          | 1
            0     | 3, 0         | 1
            1     | GPU-a,GPU-b  | 1
            GPU-b | GPU-a,GPU-b  | 1
            GPU-b |              | -1
            -1    |              | -1
            """)
    void anAddressIsAmongTheVisibleGpus(String address, String visible, int ordinal) {
        assertEquals(ordinal, SparkAssignment.ordinalOf(address, visible));
    }
}
