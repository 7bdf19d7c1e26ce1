package tornado.fuzz;

import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** The arrays that every generated kernel takes, in the order of its parameters. */
enum Buffer {
    BYTES(Type.BYTE, "byte[]"),
    CHARS(Type.CHAR, "CharArray"),
    SHORTS(Type.SHORT, "short[]"),
    INTS(Type.INT, "int[]"),
    /** In some kernels the same array as {@link #INTS}, so the two always have the same owner. */
    TWIN(Type.INT, "int[]"),
    LONGS(Type.LONG, "LongArray"),
    FLOATS(Type.FLOAT, "FloatArray"),
    DOUBLES(Type.DOUBLE, "double[]"),
    /** Receives a hash of the variables at the end of each loop body. */
    OUT(Type.LONG, "long[]"),
    /** Used only by reductions. */
    TOTAL(Type.LONG, "@Reduce long[]");

    static final int LENGTH = 256;
    static final List<Buffer> GENERAL = List.copyOf(EnumSet.range(BYTES, OUT));

    final Type element;
    final String declaredType;

    Buffer(Type element, String declaredType) {
        this.element = element;
        this.declaredType = declaredType;
    }

    String parameter() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isJavaArray() {
        return declaredType.endsWith("[]");
    }

    String load(String index) {
        return parameter() + (isJavaArray() ? "[" + index + "]" : ".get(" + index + ")");
    }

    String store(String index, String value) {
        return isJavaArray() ? load(index) + " = " + value : parameter() + ".set(" + index + ", " + value + ")";
    }
}
