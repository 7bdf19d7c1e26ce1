package uk.ac.manchester.tornado.api.exceptions;

import java.io.Serial;
import java.util.ArrayList;

/**
 * A broken invariant. The static methods always throw; they declare a result so that a caller can write
 * {@code throw shouldNotReachHere()}.
 */
public class TornadoInternalError extends Error {
    @Serial
    private static final long serialVersionUID = 1L;

    private final ArrayList<String> context = new ArrayList<>();

    /** Creates the error with a message formatted as by {@link String#format}. */
    public TornadoInternalError(String format, Object... args) {
        super(String.format(format, args));
    }

    /** Creates the error from its cause. */
    public TornadoInternalError(Throwable cause) {
        super(cause);
    }

    /** Throws, with a formatted message, unless the condition holds. */
    public static void guarantee(boolean condition, String format, Object... args) {
        if (!condition) {
            throw new TornadoInternalError("failed guarantee: " + format, args);
        }
    }

    /** Throws to report that code thought unreachable has run. */
    public static RuntimeException shouldNotReachHere() {
        throw new TornadoInternalError("should not reach here");
    }

    /** Throws to report that code thought unreachable has run, with a message. */
    public static RuntimeException shouldNotReachHere(String message) {
        throw shouldNotReachHere("%s", message);
    }

    /** Throws to report that code thought unreachable has run, with a formatted message. */
    public static RuntimeException shouldNotReachHere(String format, Object... args) {
        throw new TornadoInternalError("should not reach here: " + format, args);
    }

    /** Throws to report an exception that was thought impossible. */
    public static RuntimeException shouldNotReachHere(Throwable cause) {
        throw new TornadoInternalError(cause);
    }

    /** Throws to report a missing feature. */
    public static RuntimeException unimplemented() {
        throw new TornadoInternalError("unimplemented");
    }

    /** Throws to report the named missing feature. */
    public static RuntimeException unimplemented(String feature) {
        throw unimplemented("%s", feature);
    }

    /** Throws to report a missing feature, with a formatted message. */
    public static RuntimeException unimplemented(String format, Object... args) {
        throw new TornadoInternalError("unimplemented: " + format, args);
    }

    /** Throws to report a feature that is missing on Metal. */
    public static RuntimeException unimplementedMetal() {
        throw unimplemented("on Metal");
    }

    /** Adds a line to what {@link #toString()} reports, and returns this error. */
    public TornadoInternalError addContext(String line) {
        context.add(line);
        return this;
    }

    /** Adds a named value to what {@link #toString()} reports, and returns this error. */
    public TornadoInternalError addContext(String name, Object value) {
        return addContext(name + ": " + value);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(super.toString());
        context.forEach(line -> text.append(System.lineSeparator()).append('\t').append(line));
        return text.toString();
    }
}
