package uk.ac.manchester.tornado.api.types.internal;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.types.utils.FloatingPointError;

/** What collections, matrices, images and volumes do alike with their cells. It is not part of the API. */
public final class Cells {
    /** The most primitives that {@code toString()} prints. */
    public static final int MAX_PRINTED = 256;

    /** A cell that is more ULPs out than this counts as an error. */
    private static final int TOLERATED_ULPS = 5;

    private Cells() {
    }

    // Kernels that make a private container call elementCount, so it has overloads rather than varargs.

    /** {@return the size, which must not be negative} */
    public static int elementCount(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("A size cannot be " + size);
        }
        return size;
    }

    /** {@return the product of the sizes, which must fit an array} */
    public static int elementCount(int a, int b) {
        if ((long) elementCount(a) * elementCount(b) > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("An array cannot have " + a + " x " + b + " elements");
        }
        return a * b;
    }

    /** {@return the product of the sizes, which must fit an array} */
    public static int elementCount(int a, int b, int c) {
        return elementCount(elementCount(a, b), c);
    }

    /** {@return the product of the sizes, which must fit an array} */
    public static int elementCount(int a, int b, int c, int d) {
        return elementCount(elementCount(a, b, c), d);
    }

    /** {@return the length that all the arrays must have, or 0 if there are none} */
    public static int commonLength(Object[] arrays) {
        int length = arrays.length == 0 ? 0 : Array.getLength(arrays[0]);
        for (Object array : arrays) {
            if (Array.getLength(array) != length) {
                throw new IllegalArgumentException(
                        "The array is ragged: it has rows of " + length + " and of " + Array.getLength(array));
            }
        }
        return length;
    }

    /** {@return the length that all the innermost arrays must have, or 0 if there are none} */
    public static int commonDepth(Object[][] planes) {
        return commonLength(Arrays.stream(planes).flatMap(Arrays::stream).toArray());
    }

    /** {@return the text of each cell, in lines of {@code perLine} with spaces between} */
    public static String table(int count, int perLine, IntFunction<String> cell) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) {
            if (i > 0) {
                text.append(i % perLine == 0 ? '\n' : ' ');
            }
            text.append(cell.apply(i));
        }
        return text.toString();
    }

    /** {@return statistics of the errors, given that of each cell in ULPs} */
    public static FloatingPointError errors(int count, IntToDoubleFunction ulpsOfCell) {
        double[] ulps = IntStream.range(0, count).mapToDouble(ulpsOfCell).toArray();
        DoubleSummaryStatistics summary = Arrays.stream(ulps).summaryStatistics();
        double mean = summary.getAverage();
        double variance = Arrays.stream(ulps).map(error -> (error - mean) * (error - mean)).average().orElse(0);
        long wrong = Arrays.stream(ulps).filter(error -> error > TOLERATED_ULPS || Double.isNaN(error)).count();
        return new FloatingPointError((float) mean, (float) summary.getMin(), (float) summary.getMax(),
                (float) Math.sqrt(variance), (int) wrong);
    }
}
