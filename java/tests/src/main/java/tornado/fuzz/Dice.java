package tornado.fuzz;

import java.util.List;
import java.util.SplittableRandom;

import tornado.tests.harness.Data;

/** Seeded choices, and values that lean to the edges of their type. */
final class Dice {
    private static final int[] INTS = Data.edgeInts();
    private static final long[] LONGS = Data.edgeLongs();
    private static final float[] FLOATS = Data.edgeFloats();
    private static final double[] DOUBLES = Data.edgeDoubles();

    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    boolean percent(int chance) {
        return below(100) < chance;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String pick(String... choices) {
        return choices[below(choices.length)];
    }

    int anInt() {
        return percent(55) ? between(-9, 20) : percent(60) ? INTS[below(INTS.length)] : random.nextInt();
    }

    long aLong() {
        return percent(45) ? anInt() : percent(60) ? LONGS[below(LONGS.length)] : random.nextLong();
    }

    float aFloat() {
        return percent(30) ? FLOATS[below(FLOATS.length)] : (float) ordinary();
    }

    double aDouble() {
        return percent(30) ? DOUBLES[below(DOUBLES.length)] : ordinary();
    }

    private double ordinary() {
        return percent(50) ? between(-40, 40) / 4.0 : Math.scalb(random.nextDouble(-1, 1), between(-8, 36));
    }
}
