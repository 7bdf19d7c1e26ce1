package uk.ac.manchester.tornado.api.utils;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import uk.ac.manchester.tornado.api.types.HalfFloat;

/** Small helpers for sizes, primitive types and buffers. */
public final class TornadoAPIUtils {
    /** The bytes in a binary kilobyte. */
    public static final int ONE_KILOBYTE = 1 << 10;

    /** The bytes in a binary megabyte. */
    public static final int ONE_MEGABYTE = 1 << 20;

    /** The bytes in a binary gigabyte. */
    public static final int ONE_GIGABYTE = 1 << 30;

    private static final String PREFIXES = "KMGTPE";
    private static final Pattern SIZE = Pattern.compile("(\\d+)(?:([" + PREFIXES + "])?B)?");
    private static final int BYTES_PER_LINE = 32;

    private TornadoAPIUtils() {
    }

    /** {@return the bytes in a size such as {@code 512}, {@code 512B} or {@code 4GB}, where a KB is 1024} */
    public static long parseSize(String size) {
        Matcher parts = SIZE.matcher(size);
        if (!parts.matches()) {
            throw new IllegalArgumentException("\"" + size + "\" is not a size such as 512, 64KB or 4GB");
        }
        long count = Long.parseLong(parts.group(1));
        int shift = parts.group(2) == null ? 0 : 10 * (PREFIXES.indexOf(parts.group(2)) + 1);
        if (count > Long.MAX_VALUE >> shift) {
            throw new IllegalArgumentException("The size " + size + " is too large");
        }
        return count << shift;
    }

    /** {@return a size such as {@code 1.5 kB} if {@code decimal}, else such as {@code 1.5 KiB}} */
    public static String humanReadableByteCount(long bytes, boolean decimal) {
        return decimal ? scaled(bytes, 1000, "%.1f", "B", "kB", "MB", "GB", "TB", "PB", "EB")
                : scaled(bytes, ONE_KILOBYTE, "%.1f", "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");
    }

    /** {@return a frequency such as {@code 1.5 GHz}} */
    public static String humanReadableFreq(int megahertz) {
        return scaled(megahertz, 1000, "%.1f", "MHz", "GHz", "THz");
    }

    /** {@return a size such as {@code 1.50 MB}, where a KB is 1024} */
    public static String formatBytes(long bytes) {
        return scaled(bytes, ONE_KILOBYTE, "%.2f", "B", "KB", "MB", "GB");
    }

    /** {@return a rate such as {@code 1.50 MB/s}, where a KB is 1024} */
    public static String formatBytesPerSecond(double bytes) {
        return scaled(bytes, ONE_KILOBYTE, "%.2f", "B/s", "KB/s", "MB/s", "GB/s");
    }

    /** {@return the seconds between two readings of {@link System#nanoTime()}} */
    public static double elapsedTimeInSeconds(long start, long end) {
        return (end - start) / 1e9;
    }

    /** {@return an array's type and length, such as {@code int[4]}, or any other object as a string} */
    public static String formatArray(Object object) {
        Class<?> component = object.getClass().getComponentType();
        return component == null ? object.toString() : component.getName() + "[" + Array.getLength(object) + "]";
    }

    /** {@return whether the object is a boxed primitive or a {@link HalfFloat}} */
    public static boolean isBoxedPrimitive(Object object) {
        return object != null && isBoxedPrimitiveClass(object.getClass());
    }

    /** {@return whether the class is the box of a primitive, or {@link HalfFloat}} */
    public static boolean isBoxedPrimitiveClass(Class<?> type) {
        return type == HalfFloat.class || toUnboxedPrimitiveClass(type) != type;
    }

    /** {@return the primitive that the class boxes, or the class itself if it is no box} */
    public static Class<?> toUnboxedPrimitiveClass(Class<?> type) {
        return type == Void.class ? type : MethodType.methodType(type).unwrap().returnType();
    }

    /** {@return whether the type is a primitive} */
    public static boolean isPrimitive(Class<?> type) {
        return type.isPrimitive();
    }

    /** {@return whether the type is an array of primitives, of any number of dimensions} */
    public static boolean isPrimitiveArray(Class<?> type) {
        return type.isArray() && (isPrimitive(type.getComponentType()) || isPrimitiveArray(type.getComponentType()));
    }

    /** Prints the buffer's remaining bytes in hexadecimal. */
    public static void printBuffer(ByteBuffer buffer) {
        printBuffer(buffer, buffer.position(), buffer.remaining());
    }

    /** Prints {@code length} bytes from {@code start} on in hexadecimal, each line after its offset. */
    public static void printBuffer(ByteBuffer buffer, int start, int length) {
        byte[] bytes = new byte[length];
        buffer.get(start, bytes);
        for (int from = 0; from < length; from += BYTES_PER_LINE) {
            String line = HexFormat.ofDelimiter(" ").formatHex(bytes, from, Math.min(from + BYTES_PER_LINE, length));
            System.out.printf("%8d: %s%n", start + from, line);
        }
    }

    /** Formats a quantity in the largest unit that it reaches; in the first unit, as a whole number. */
    private static String scaled(double quantity, int step, String format, String... units) {
        double value = quantity;
        int unit = 0;
        while (value >= step && unit < units.length - 1) {
            value /= step;
            unit++;
        }
        return String.format(unit == 0 ? "%.0f" : format, value) + " " + units[unit];
    }
}
