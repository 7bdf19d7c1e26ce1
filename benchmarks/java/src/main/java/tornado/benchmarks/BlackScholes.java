package tornado.benchmarks;

import java.util.Random;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Prices European calls and puts. Both sides call the same formulas, and differ only in their loops and arrays. */
public class BlackScholes extends Comparison {
    static final int OPTIONS = 1 << 22;

    private static final float RATE = 0.02f;
    private static final float VOLATILITY = 0.3f;
    private static final float TOLERANCE = 1e-3f;

    private final Random random = new Random(1);
    private final float[] heapSpot = uniform(10, 100);
    private final float[] heapStrike = uniform(10, 100);
    private final float[] heapYears = uniform(0.25f, 10);
    private final float[] heapCall = new float[OPTIONS];
    private final float[] heapPut = new float[OPTIONS];
    private final FloatArray deviceCall = new FloatArray(OPTIONS);
    private final FloatArray devicePut = new FloatArray(OPTIONS);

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
    TornadoExecutionPlan prepare() {
        FloatArray spot = FloatArray.fromArray(heapSpot);
        FloatArray strike = FloatArray.fromArray(heapStrike);
        FloatArray years = FloatArray.fromArray(heapYears);
        TaskGraph graph = new TaskGraph("options")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, spot, strike, years)
                .task("price", BlackScholes::price, spot, strike, years, deviceCall, devicePut)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, deviceCall, devicePut);
        return new TornadoExecutionPlan(graph.snapshot());
    }

    @Override
    void runInStreams() {
        inParallel(OPTIONS, (from, to) -> price(heapSpot, heapStrike, heapYears, heapCall, heapPut, from, to));
    }

    @Override
    void compare() {
        requireClose("call", deviceCall, heapCall, TOLERANCE);
        requireClose("put", devicePut, heapPut, TOLERANCE);
    }

    private float[] uniform(float low, float high) {
        float[] values = new float[OPTIONS];
        for (int i = 0; i < OPTIONS; i++) {
            values[i] = random.nextFloat(low, high);
        }
        return values;
    }
}
