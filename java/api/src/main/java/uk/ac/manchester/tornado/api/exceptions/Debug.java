package uk.ac.manchester.tornado.api.exceptions;

/** Printing from inside a kernel. */
public class Debug {
    /** Creates an instance, which has no state. */
    public Debug() {
    }

    /** Prints to standard output, like {@code System.out.printf}. In a kernel the format must be a constant. */
    public static void printf(String format, Object... args) {
        System.out.printf(format, args);
    }
}
