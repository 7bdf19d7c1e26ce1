package tornado.fuzz;

/** The static types of generated expressions. Statements, and lists of them, have types of their own. */
enum Type {
    BOOLEAN("boolean", "true"),
    BYTE("byte", "(byte) 1"),
    SHORT("short", "(short) 1"),
    CHAR("char", "'a'"),
    INT("int", "1"),
    LONG("long", "1L"),
    FLOAT("float", "1f"),
    DOUBLE("double", "1d"),
    PAIR("Pair", "new Pair(1, 1)"),
    SHAPE("Shape", "new Line(1)"),
    CELL("Cell", "new Cell(1)"),
    ARRAY("int[]", "new int[4]"),
    STATEMENT("", ""),
    BLOCK("", ""),
    /** An index into a buffer, which the shrinker must not replace. */
    INDEX("", "");

    final String spelling;
    /** What the shrinker puts in place of an expression of this type. */
    final String simplest;

    Type(String spelling, String simplest) {
        this.spelling = spelling;
        this.simplest = simplest;
    }

    boolean isNumeric() {
        return compareTo(BYTE) >= 0 && compareTo(DOUBLE) <= 0;
    }

    boolean isMutable() {
        return this == CELL || this == ARRAY;
    }

    boolean isExpression() {
        return compareTo(STATEMENT) < 0;
    }
}
