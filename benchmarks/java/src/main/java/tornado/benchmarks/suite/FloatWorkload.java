package tornado.benchmarks.suite;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/**
 * A workload of the {@link Suite}, whose results are off-heap floats. Its stream twin runs over copies on the heap, and
 * is also the reference, which every other side's results are checked against.
 */
public abstract class FloatWorkload extends Workload {
    private static final float TOLERANCE = 1e-4f;
    private static final int SAMPLES = 32;
    private static final int RANDOM_BLOCK = 1 << 16;

    private final List<TornadoNativeArray> inputs = new ArrayList<>();
    private final List<Floats> outputs = new ArrayList<>();
    private final boolean sampled;
    private boolean hasReference;

    FloatWorkload() {
        this(false);
    }

    /** If {@code sampled}, the stream twin would take too long, and so computes only some of the rows. */
    FloatWorkload(boolean sampled) {
        this.sampled = sampled;
    }

    /** The native twins take the {@link #arrays}, then these. */
    public abstract List<Number> scalars();

    /** How to launch the CUDA twin. */
    public abstract Shape twinShape();

    /** Whether strict arithmetic settles every bit of the results: there is no reduction, and no inexact function. */
    boolean isExact() {
        return true;
    }

    /** The share of the results that may differ from the reference. */
    double toleratedOutliers() {
        return 0;
    }

    @Override
    public final List<Object> arguments() {
        List<Object> arguments = new ArrayList<>();
        inputs.forEach(input -> arguments.add(new Data(input, Data.Role.INPUT)));
        outputs.forEach(output -> arguments.add(new Data(output.array(), Data.Role.OUTPUT)));
        arguments.addAll(scalars());
        return arguments;
    }

    @Override
    public final List<Launch> twinLaunches(String id) {
        return List.of(new Launch(id, twinShape(), 0));
    }

    /** The inputs, then the outputs. */
    public final List<TornadoNativeArray> arrays() {
        return Stream.concat(inputs.stream(), outputs().stream()).toList();
    }

    /** The arrays that hold the results. */
    public final List<FloatArray> outputs() {
        return outputs.stream().map(Floats::array).toList();
    }

    @Override
    public final void prepareReference() {
        if (!hasReference) {
            runInStreams();
            hasReference = true;
        }
    }

    @Override
    public final void check(String side) {
        prepareReference();
        double tolerance = isExact() && Arithmetic.current() == Arithmetic.STRICT ? 0 : TOLERANCE;
        for (Floats output : outputs) {
            FloatArray actual = output.array();
            float[] expected = output.heap();
            double largest = IntStream.range(0, expected.length).parallel()
                    .mapToDouble(i -> Float.isNaN(expected[i]) ? 0 : Math.abs(expected[i])).max().orElse(0);
            int[] wrong = IntStream.range(0, expected.length).parallel()
                    .filter(i -> !agree(actual.get(i), expected[i], tolerance * largest)).toArray();
            if (wrong.length > toleratedOutliers() * expected.length
                    || Arrays.stream(wrong).anyMatch(i -> Float.isNaN(actual.get(i)))) {
                throw new IllegalStateException(String.format(Locale.ROOT,
                        "%s has %d of %d results wrong; element %d is %s, but %s in Java",
                        side, wrong.length, expected.length, wrong[0], actual.get(wrong[0]), expected[wrong[0]]));
            }
        }
    }

    /** Where the reference is still poisoned, it either skipped an element or nothing should write it. */
    private boolean agree(float actual, float expected, double tolerance) {
        return Float.isNaN(expected) ? Float.isNaN(actual) != sampled : Math.abs(actual - expected) <= tolerance;
    }

    final void inChunks(int rows, Chunks.Loop loop) {
        if (sampled) {
            // An odd step reaches every position within a tile or a warp.
            int step = rows / SAMPLES - 1 | 1;
            IntStream.range(0, SAMPLES).map(i -> i == 0 ? rows - 1 : (i - 1) * step).parallel()
                    .forEach(row -> loop.run(row, row + 1));
        } else {
            Chunks.inParallel(rows, loop);
        }
    }

    /** An input of uniformly random values. */
    final Floats input(int length, float low, float high) {
        float[] values = new float[length];
        long seed = (long) inputs.size() << Integer.SIZE;
        IntStream.range(0, Math.ceilDiv(length, RANDOM_BLOCK)).parallel().forEach(block -> {
            SplittableRandom random = new SplittableRandom(seed + block);
            for (int i = block * RANDOM_BLOCK; i < Math.min(length, (block + 1) * RANDOM_BLOCK); i++) {
                values[i] = low + (high - low) * random.nextFloat();
            }
        });
        Floats input = new Floats(values);
        inputs.add(input.array());
        return input;
    }

    /** An input of uniformly random values between -1 and 1. */
    final HalfFloatArray halfInput(int length) {
        HalfFloatArray input = new HalfFloatArray(length);
        SplittableRandom random = new SplittableRandom(inputs.size());
        for (int i = 0; i < length; i++) {
            input.set(i, new HalfFloat(random.nextFloat(-1, 1)));
        }
        inputs.add(input);
        return input;
    }

    final IntArray input(int[] values) {
        IntArray input = IntArray.fromArray(values);
        inputs.add(input);
        return input;
    }

    final Floats output(int length) {
        float[] poisoned = new float[length];
        Arrays.fill(poisoned, Float.NaN);
        Floats output = new Floats(poisoned);
        outputs.add(output);
        return output;
    }
}
