package tornado.tests.harness;

import java.nio.ByteBuffer;
import java.util.Locale;

/** A kind of stored value. Values travel as their bits in a long, so that every kind compares the same way. */
enum Element {
    BYTE(1), SHORT(2), HALF(2), BFLOAT16(2), INT(4), FLOAT(4), LONG(8), DOUBLE(8);

    final int bytes;

    Element(int bytes) {
        this.bytes = bytes;
    }

    /** The element of a primitive type. */
    static Element of(Class<?> type) {
        return type == float.class ? FLOAT : type == double.class ? DOUBLE : LONG;
    }

    /** The element of an off-heap type of the API, all of which carry it in their name. */
    static Element namedIn(String className) {
        String name = className.replace("Int8Array", "Byte").replace("FP8", "Byte").replace("Char", "Short")
                .toUpperCase(Locale.ROOT);
        for (Element element : values()) {
            if (name.contains(element.name())) {
                return element;
            }
        }
        throw new IllegalArgumentException("no element type in the name " + className);
    }

    static long bitsOf(Object boxed) {
        return switch (boxed) {
            case Float f -> Float.floatToRawIntBits(f);
            case Double d -> Double.doubleToRawLongBits(d);
            case Boolean b -> b ? 1 : 0;
            case Character c -> c;
            default -> ((Number) boxed).longValue();
        };
    }

    long read(ByteBuffer buffer, int index) {
        return switch (bytes) {
            case 1 -> buffer.get(index);
            case 2 -> buffer.getShort(index * 2);
            case 4 -> buffer.getInt(index * 4);
            default -> buffer.getLong(index * 8);
        };
    }

    /** Whether two values are within {@code ulps} of each other. All NaNs are equal, and the two zeros are not. */
    boolean agree(long a, long b, int ulps) {
        if (a == b || !(value(a) instanceof Double x) || !(value(b) instanceof Double y)) {
            return a == b;
        }
        if (x.isNaN() || y.isNaN()) {
            return x.isNaN() && y.isNaN();
        }
        return (a < 0) == (b < 0) && Math.abs(a - b) <= ulps;
    }

    Number value(long bits) {
        return switch (this) {
            case HALF -> Double.valueOf(Float.float16ToFloat((short) bits));
            case BFLOAT16 -> Double.valueOf(Float.intBitsToFloat((int) bits << 16));
            case FLOAT -> Double.valueOf(Float.intBitsToFloat((int) bits));
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits));
            default -> Long.valueOf(bits);
        };
    }
}
