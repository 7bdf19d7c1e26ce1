package uk.ac.manchester.tornado.api.math;

/**
 * The functions that {@link Math} lacks. They are the reference for the devices' own versions, so each avoids the
 * cancellation, overflow or inexact argument that spoils its textbook formula.
 */
final class Transcendentals {
    private static final double LN_2 = Math.log(2);
    private static final double SQRT_2 = Math.sqrt(2);

    /** Above this, adding 1 to a square does not change it. */
    private static final double LARGE = 0x1p28;

    private Transcendentals() {
    }

    static double log2(double x) {
        if (x <= 0 || !Double.isFinite(x)) {
            return Math.log(x);
        }
        if (x < Double.MIN_NORMAL) {
            return log2(Math.scalb(x, Double.PRECISION)) - Double.PRECISION;
        }
        // Leaving a factor near 1 makes powers of two exact, and keeps the two terms from cancelling.
        int exponent = Math.getExponent(x);
        if (Math.scalb(x, -exponent) > SQRT_2) {
            exponent++;
        }
        return exponent + Math.log(Math.scalb(x, -exponent)) / LN_2;
    }

    static double asinh(double x) {
        double a = Math.abs(x);
        double magnitude = a > LARGE ? Math.log(a) + LN_2 : Math.log1p(a + a * a / (1 + Math.sqrt(1 + a * a)));
        return Math.copySign(magnitude, x);
    }

    static double acosh(double x) {
        if (x < 1) {
            return Double.NaN;
        }
        double excess = x - 1;
        return x > LARGE ? Math.log(x) + LN_2 : Math.log1p(excess + Math.sqrt(excess * (x + 1)));
    }

    static double sinpi(double x) {
        double turn = Math.IEEEremainder(x, 2);
        double a = Math.min(Math.abs(turn), 1 - Math.abs(turn));
        if (a == 0) {
            return Math.copySign(0, x);
        }
        return Math.copySign(a <= 0.25 ? Math.sin(Math.PI * a) : Math.cos(Math.PI * (0.5 - a)), turn);
    }

    static double cospi(double x) {
        double a = Math.abs(Math.IEEEremainder(x, 2));
        return a <= 0.25 ? Math.cos(Math.PI * a) : sinpi(0.5 - a);
    }
}
