package tornado.benchmarks.spellings;

import java.util.Arrays;

import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task3;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Ways to add up the pull of all bodies on each. A body is three coordinates and a mass. */
final class Attractions extends Spelled {
    private final int n;

    Attractions(Scale scale) {
        n = size(scale.pick(30_011, 3001, 1001, 71));
    }

    Spelled flat(Task3<FloatArray, FloatArray, Integer> kernel) {
        FloatArray bodies = randomInput(4 * n);
        FloatArray pulls = output(new FloatArray(3 * n));
        tasks(graph -> graph.task(TASK, kernel, bodies, pulls, n));
        return this;
    }

    Spelled onGrid() {
        return flat(Attractions::plain).withLinearGrid(n);
    }

    Spelled inRows() {
        float[][] bodies = input(floats(n, 4, -1, 1));
        float[][] pulls = output(new float[n][3]);
        tasks(graph -> graph.task(TASK, Attractions::rows, bodies, pulls));
        return this;
    }

    static void plain(FloatArray bodies, FloatArray pulls, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float x = 0;
            float y = 0;
            float z = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies.get(4 * j) - bodies.get(4 * i);
                float dy = bodies.get(4 * j + 1) - bodies.get(4 * i + 1);
                float dz = bodies.get(4 * j + 2) - bodies.get(4 * i + 2);
                float pull = strength(dx, dy, dz, bodies.get(4 * j + 3));
                x += pull * dx;
                y += pull * dy;
                z += pull * dz;
            }
            pulls.set(3 * i, x);
            pulls.set(3 * i + 1, y);
            pulls.set(3 * i + 2, z);
        }
    }

    static void guarded(FloatArray bodies, FloatArray pulls, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float x = 0;
            float y = 0;
            float z = 0;
            for (int j = 0; j < n; j++) {
                if (j != i) {
                    float dx = bodies.get(4 * j) - bodies.get(4 * i);
                    float dy = bodies.get(4 * j + 1) - bodies.get(4 * i + 1);
                    float dz = bodies.get(4 * j + 2) - bodies.get(4 * i + 2);
                    float pull = strength(dx, dy, dz, bodies.get(4 * j + 3));
                    x += pull * dx;
                    y += pull * dy;
                    z += pull * dz;
                }
            }
            pulls.set(3 * i, x);
            pulls.set(3 * i + 1, y);
            pulls.set(3 * i + 2, z);
        }
    }

    /** All the x coordinates come first, then all the y, and so on. */
    static void planar(FloatArray bodies, FloatArray pulls, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float x = 0;
            float y = 0;
            float z = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies.get(j) - bodies.get(i);
                float dy = bodies.get(n + j) - bodies.get(n + i);
                float dz = bodies.get(2 * n + j) - bodies.get(2 * n + i);
                float pull = strength(dx, dy, dz, bodies.get(3 * n + j));
                x += pull * dx;
                y += pull * dy;
                z += pull * dz;
            }
            pulls.set(i, x);
            pulls.set(n + i, y);
            pulls.set(2 * n + i, z);
        }
    }

    /** Loops over the axes, with small arrays for vectors. */
    static void axes(FloatArray bodies, FloatArray pulls, int n) {
        for (@Parallel int i = 0; i < n; i++) {
            float[] sum = new float[3];
            for (int j = 0; j < n; j++) {
                float[] d = new float[3];
                for (int axis = 0; axis < 3; axis++) {
                    d[axis] = bodies.get(4 * j + axis) - bodies.get(4 * i + axis);
                }
                float pull = strength(d[0], d[1], d[2], bodies.get(4 * j + 3));
                for (int axis = 0; axis < 3; axis++) {
                    sum[axis] += pull * d[axis];
                }
            }
            for (int axis = 0; axis < 3; axis++) {
                pulls.set(3 * i + axis, sum[axis]);
            }
        }
    }

    /** Adds to the result in place. */
    static void rows(float[][] bodies, float[][] pulls) {
        for (@Parallel int i = 0; i < bodies.length; i++) {
            Arrays.fill(pulls[i], 0);
            for (float[] other : bodies) {
                float dx = other[0] - bodies[i][0];
                float dy = other[1] - bodies[i][1];
                float dz = other[2] - bodies[i][2];
                float pull = strength(dx, dy, dz, other[3]);
                pulls[i][0] += pull * dx;
                pulls[i][1] += pull * dy;
                pulls[i][2] += pull * dz;
            }
        }
    }

    private static float strength(float dx, float dy, float dz, float mass) {
        float inverse = 1 / (float) Math.sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        return mass * inverse * inverse * inverse;
    }
}
