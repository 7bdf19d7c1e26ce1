package tornado.benchmarks.suite;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.stream.Stream;

/** The type of an array's elements, as far as comparing results needs it. */
enum Element {
    BYTE(1), SHORT(2), INT(4), LONG(8), HALF(2), FLOAT(4), DOUBLE(8);

    private final int size;

    Element(int size) {
        this.size = size;
    }

    static Element integer(int size) {
        return Stream.of(BYTE, SHORT, INT, LONG).filter(element -> element.size == size).findFirst().orElseThrow();
    }

    boolean isFloatingPoint() {
        return this == HALF || this == FLOAT || this == DOUBLE;
    }

    long count(MemorySegment elements) {
        return elements.byteSize() / size;
    }

    /** A boxed value, whose {@code equals} compares the bits. */
    Number get(MemorySegment elements, long index) {
        long offset = index * size;
        return switch (this) {
            case BYTE -> (Number) elements.get(ValueLayout.JAVA_BYTE, offset);
            case SHORT -> (Number) elements.get(ValueLayout.JAVA_SHORT, offset);
            case INT -> (Number) elements.get(ValueLayout.JAVA_INT, offset);
            case LONG -> (Number) elements.get(ValueLayout.JAVA_LONG, offset);
            case HALF -> (Number) Float.float16ToFloat(elements.get(ValueLayout.JAVA_SHORT, offset));
            case FLOAT -> (Number) elements.get(ValueLayout.JAVA_FLOAT, offset);
            case DOUBLE -> (Number) elements.get(ValueLayout.JAVA_DOUBLE, offset);
        };
    }
}
