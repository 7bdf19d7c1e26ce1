package uk.ac.manchester.tornado.api.types.utils;

/** How far a set of values is from its reference, in units in the last place (ULPs). */
public class FloatingPointError {
    private static final int NOT_COUNTED = -1;

    private final float mean;
    private final float min;
    private final float max;
    private final float deviation;
    private final int errors;

    /** Creates the statistics, with the number of values that count as wrong. */
    public FloatingPointError(float mean, float min, float max, float deviation, int errors) {
        this.mean = mean;
        this.min = min;
        this.max = max;
        this.deviation = deviation;
        this.errors = errors;
    }

    /** Creates the statistics, with no count of wrong values. */
    public FloatingPointError(float mean, float min, float max, float deviation) {
        this(mean, min, max, deviation, NOT_COUNTED);
    }

    /** {@return the mean error} */
    public float getAverageUlp() {
        return mean;
    }

    /** {@return the least error} */
    public float getMinUlp() {
        return min;
    }

    /** {@return the greatest error} */
    public float getMaxUlp() {
        return max;
    }

    /** {@return the standard deviation of the errors} */
    public float getStdDevUlp() {
        return deviation;
    }

    /** {@return the number of values that count as wrong, or -1 if they were not counted} */
    public float getErrors() {
        return errors;
    }

    @Override
    public String toString() {
        return String.format("%d errors; ULPs: mean %f, deviation %f, min %f, max %f",
                errors, mean, deviation, min, max);
    }
}
