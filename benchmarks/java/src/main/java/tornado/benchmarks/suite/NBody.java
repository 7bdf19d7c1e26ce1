package tornado.benchmarks.suite;

import java.util.List;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The acceleration of each body by all the others. A body is x, y, z and its mass. */
final class NBody extends FloatWorkload {
    private static final float SOFTENING = 0.01f;

    private final int n;
    private final Floats bodies;
    private final Floats acceleration;

    NBody(Scale scale) {
        super(scale == Scale.GPU);
        n = scale.pick(1 << 16, 1 << 12, 1 << 10);
        bodies = input(4 * n, 0, 1);
        acceleration = output(3 * n);
    }

    static void accelerate(FloatArray bodies, FloatArray acceleration, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float ax = 0;
            float ay = 0;
            float az = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies.get(4 * j) - bodies.get(4 * i);
                float dy = bodies.get(4 * j + 1) - bodies.get(4 * i + 1);
                float dz = bodies.get(4 * j + 2) - bodies.get(4 * i + 2);
                float inverse = 1 / TornadoMath.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
                float pull = bodies.get(4 * j + 3) * inverse * inverse * inverse;
                ax += pull * dx;
                ay += pull * dy;
                az += pull * dz;
            }
            acceleration.set(3 * i, ax);
            acceleration.set(3 * i + 1, ay);
            acceleration.set(3 * i + 2, az);
        }
    }

    private static void accelerate(float[] bodies, float[] acceleration, int n, int from, int to) {
        for (int i = from; i < to; i++) {
            float ax = 0;
            float ay = 0;
            float az = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies[4 * j] - bodies[4 * i];
                float dy = bodies[4 * j + 1] - bodies[4 * i + 1];
                float dz = bodies[4 * j + 2] - bodies[4 * i + 2];
                float inverse = 1 / TornadoMath.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
                float pull = bodies[4 * j + 3] * inverse * inverse * inverse;
                ax += pull * dx;
                ay += pull * dy;
                az += pull * dz;
            }
            acceleration[3 * i] = ax;
            acceleration[3 * i + 1] = ay;
            acceleration[3 * i + 2] = az;
        }
    }

    @Override
    protected void addTasks(TaskGraph graph) {
        graph.task("accelerate", NBody::accelerate, bodies.array(), acceleration.array(), n);
    }

    @Override
    public void runInStreams() {
        inChunks(n, (from, to) -> accelerate(bodies.heap(), acceleration.heap(), n, from, to));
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
    public Shape twinShape() {
        return Shape.linear(n / 128, 128);
    }
}
