package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** European calls and puts, by the Black-Scholes formula. */
final class OptionPricing extends FloatWorkload {
    private static final float RATE = 0.02f;
    private static final float VOLATILITY = 0.3f;

    private final int n;
    private final Floats spot;
    private final Floats strike;
    private final Floats years;
    private final Floats call;
    private final Floats put;

    OptionPricing(Scale scale) {
        n = scale.pick(1 << 25, 1 << 22, 1 << 18);
        spot = input(n, 10, 100);
        strike = input(n, 10, 100);
        years = input(n, 0.25f, 10);
        call = output(n);
        put = output(n);
    }

    static void price(FloatArray spot, FloatArray strike, FloatArray years, FloatArray call, FloatArray put) {
        for (@Parallel int i = 0; i < call.getSize(); i++) {
            float discounted = discount(strike.get(i), years.get(i));
            float value = callValue(spot.get(i), discounted, years.get(i));
            put.set(i, value + discounted - spot.get(i));
            call.set(i, value);
        }
    }

    private static void price(float[] spot, float[] strike, float[] years, float[] call, float[] put,
            int from, int to) {
        for (int i = from; i < to; i++) {
            float discounted = discount(strike[i], years[i]);
            float value = callValue(spot[i], discounted, years[i]);
            put[i] = value + discounted - spot[i];
            call[i] = value;
        }
    }

    private static float discount(float strike, float years) {
        return strike * TornadoMath.exp(-RATE * years);
    }

    private static float callValue(float spot, float discountedStrike, float years) {
        float deviation = VOLATILITY * TornadoMath.sqrt(years);
        float d1 = TornadoMath.log(spot / discountedStrike) / deviation + deviation / 2;
        return spot * normalDistribution(d1) - discountedStrike * normalDistribution(d1 - deviation);
    }

    /** Abramowitz and Stegun's approximation 26.2.17. */
    private static float normalDistribution(float x) {
        float t = 1 / (1 + 0.2316419f * Math.abs(x));
        float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
        float tail = 0.3989423f * TornadoMath.exp(-x * x / 2) * series;
        return x > 0 ? 1 - tail : tail;
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("price", OptionPricing::price,
                spot.array(), strike.array(), years.array(), call.array(), put.array());
    }

    @Override
    public void runInStreams() {
        inChunks(n,
                (from, to) -> price(spot.heap(), strike.heap(), years.heap(), call.heap(), put.heap(), from, to));
    }

    @Override
    public String size() {
        return String.valueOf(n);
    }

    @Override
    public List<Number> scalars() {
        return List.of(n);
    }

    @Override
    boolean isExact() {
        return false;
    }

    @Override
    public Shape twinShape() {
        return Shape.linear(n / 1024, 256);
    }
}
