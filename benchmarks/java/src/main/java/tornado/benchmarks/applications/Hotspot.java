package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;

/** The temperature of a chip, from the power of each cell. The edges are insulated. */
final class Hotspot extends Everyday {
    private static final float AMBIENT = 80;

    Hotspot(Scale scale) {
        int rows = size(scale.pick(4001, 601, 151, 23));
        int columns = size(scale.pick(4099, 701, 203, 37));
        int steps = timeSteps(scale.pick(6, 10, 4, 4));
        float[][] power = input(floats(rows, columns, 0, 1));
        float[][] heat = updated(floats(rows, columns, 320, 345));
        float[][] next = scratch(new float[rows][columns]);
        tasks(graph -> graph.task("simulate", Hotspot::simulate, rows, columns, steps, power, heat, next));
        streams(() -> {
            for (int t = 0; t < steps; t += 2) {
                stepInStream(rows, columns, power, heat, next);
                stepInStream(rows, columns, power, next, heat);
            }
        });
    }

    static void simulate(int rows, int columns, int steps, float[][] power, float[][] heat, float[][] next) {
        for (int t = 0; t < steps; t += 2) {
            step(rows, columns, power, heat, next);
            step(rows, columns, power, next, heat);
        }
    }

    private static void step(int rows, int columns, float[][] power, float[][] from, float[][] to) {
        for (@Parallel int y = 0; y < rows; y++) {
            for (@Parallel int x = 0; x < columns; x++) {
                to[y][x] = cell(y, x, rows, columns, power, from);
            }
        }
    }

    private static void stepInStream(int rows, int columns, float[][] power, float[][] from, float[][] to) {
        parallel(rows, y -> {
            for (int x = 0; x < columns; x++) {
                to[y][x] = cell(y, x, rows, columns, power, from);
            }
        });
    }

    private static float cell(int y, int x, int rows, int columns, float[][] power, float[][] heat) {
        float here = heat[y][x];
        float north = y > 0 ? heat[y - 1][x] : here;
        float south = y < rows - 1 ? heat[y + 1][x] : here;
        float west = x > 0 ? heat[y][x - 1] : here;
        float east = x < columns - 1 ? heat[y][x + 1] : here;
        return here + 0.3f * (power[y][x] + (north + south - 2 * here) * 0.2f + (west + east - 2 * here) * 0.25f
                + (AMBIENT - here) * 0.001f);
    }
}
