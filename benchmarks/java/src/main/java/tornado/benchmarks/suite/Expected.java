package tornado.benchmarks.suite;

import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.stream.LongStream;

/** What one array must hold after a run. */
final class Expected {
    private final Data data;
    private final Element element;
    private final MemorySegment values;

    /** Takes the array's present contents as the right ones. They must be finite, or any fault could hide in them. */
    Expected(Data data) {
        this.data = data;
        element = data.element();
        values = data.copy();
        if (!Double.isFinite(largest())) {
            throw new IllegalStateException("the reference leaves an element unwritten, or not finite");
        }
    }

    /**
     * Throws unless the array is right. Floating-point elements may be off by {@code tolerance} of the largest, and a
     * share of {@code outliers} by any amount.
     */
    void check(String side, double tolerance, double outliers) {
        MemorySegment actual = data.toNative();
        if (actual.mismatch(values) < 0) {
            return;
        }
        double allowed = tolerance > 0 && element.isFloatingPoint() ? tolerance * largest() : -1;
        long[] wrong = indices().filter(i -> !agree(element.get(actual, i), element.get(values, i), allowed)).toArray();
        if (wrong.length > outliers * element.count(values)) {
            throw new IllegalStateException(String.format(Locale.ROOT,
                    "%s has %d of %d results wrong; element %d is %s, but %s in Java", side, wrong.length,
                    element.count(values), wrong[0], element.get(actual, wrong[0]), element.get(values, wrong[0])));
        }
    }

    private static boolean agree(Number actual, Number expected, double allowed) {
        return actual.equals(expected) || Math.abs(actual.doubleValue() - expected.doubleValue()) <= allowed;
    }

    private double largest() {
        return indices().mapToDouble(i -> Math.abs(element.get(values, i).doubleValue())).max().orElse(0);
    }

    private LongStream indices() {
        return LongStream.range(0, element.count(values));
    }
}
