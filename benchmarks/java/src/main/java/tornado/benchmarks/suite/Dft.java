package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The discrete Fourier transform, straight from its definition. */
final class Dft extends FloatWorkload {
    private static final float TURN = (float) (2 * Math.PI);

    private final int n;
    private final Floats real;
    private final Floats imaginary;
    private final Floats outReal;
    private final Floats outImaginary;

    Dft(Scale scale) {
        super(scale == Scale.GPU);
        n = scale.pick(1 << 14, 1 << 11, 1 << 9);
        real = input(n, -1, 1);
        imaginary = input(n, -1, 1);
        outReal = output(n);
        outImaginary = output(n);
    }

    static void transform(FloatArray real, FloatArray imaginary, FloatArray outReal, FloatArray outImaginary, int n) {
        for (@Parallel int k = 0; k < n; k++) {
            float sumReal = 0;
            float sumImaginary = 0;
            for (int t = 0; t < n; t++) {
                float angle = TURN * t * k / n;
                float cos = TornadoMath.cos(angle);
                float sin = TornadoMath.sin(angle);
                sumReal += real.get(t) * cos + imaginary.get(t) * sin;
                sumImaginary += imaginary.get(t) * cos - real.get(t) * sin;
            }
            outReal.set(k, sumReal);
            outImaginary.set(k, sumImaginary);
        }
    }

    private static void transform(float[] real, float[] imaginary, float[] outReal, float[] outImaginary, int n,
            int from, int to) {
        for (int k = from; k < to; k++) {
            float sumReal = 0;
            float sumImaginary = 0;
            for (int t = 0; t < n; t++) {
                float angle = TURN * t * k / n;
                float cos = TornadoMath.cos(angle);
                float sin = TornadoMath.sin(angle);
                sumReal += real[t] * cos + imaginary[t] * sin;
                sumImaginary += imaginary[t] * cos - real[t] * sin;
            }
            outReal[k] = sumReal;
            outImaginary[k] = sumImaginary;
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("transform", Dft::transform,
                real.array(), imaginary.array(), outReal.array(), outImaginary.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) ->
                transform(real.heap(), imaginary.heap(), outReal.heap(), outImaginary.heap(), n, from, to));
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
        return Shape.linear(n / 128, 128);
    }
}
