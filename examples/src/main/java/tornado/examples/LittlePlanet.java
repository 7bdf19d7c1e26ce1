package tornado.examples;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** Curls a panorama into a little planet by stereographic projection, on a device and on the JVM. */
public final class LittlePlanet {
    /** The distance from the centre to the picture's edge, in radii of the planet. */
    public static final float ZOOM = 2.4f;

    private static final float PI = (float) Math.PI;

    private LittlePlanet() {
    }

    /** The kernel: plain Java, which the JVM can run too. Both pictures are laid out as {@link Picture} says. */
    public static void warp(FloatArray panorama, int width, int height, FloatArray planet, int size) {
        for (@Parallel int y = 0; y < size; y++) {
            for (@Parallel int x = 0; x < size; x++) {
                int dx = 2 * x + 1 - size;
                int dy = 2 * y + 1 - size;
                if (dx * dx + dy * dy > size * size) {
                    continue; // The corners stay black.
                }
                float radius = TornadoMath.sqrt((float) (dx * dx + dy * dy)) * ZOOM / size;
                float longitude = TornadoMath.atan2((float) dx, (float) -dy);
                float fromZenith = PI - 2 * TornadoMath.atan(radius);
                float u = (longitude / (2 * PI) + 0.5f) * (width - 2);
                float v = fromZenith / PI * (height - 2);
                for (int colour = 0; colour < Picture.COLOURS; colour++) {
                    int row = (colour * height + (int) v) * width;
                    float upper = mix(panorama.get(row + (int) u), panorama.get(row + (int) u + 1), u);
                    float lower = mix(panorama.get(row + width + (int) u), panorama.get(row + width + (int) u + 1), u);
                    planet.set((colour * size + y) * size + x, mix(upper, lower, v));
                }
            }
        }
    }

    /** The value at {@code position}, which lies between two neighbouring pixels. */
    public static float mix(float before, float after, float position) {
        return before + (after - before) * (position - (int) position);
    }

    /** A device's atan2 may differ from the JVM's in its last bits, which moves a sample by this much of a pixel. */
    public static float tolerance(Picture panorama) {
        return 8 * Math.ulp((float) Math.max(panorama.width(), panorama.height()));
    }

    /** Sends the panorama to the device once, and at every execution warps it and fetches the planet. */
    public static TornadoExecutionPlan plan(Picture panorama, Picture planet) {
        TaskGraph graph = new TaskGraph("planet")
                .transferToDevice(DataTransferMode.FIRST_EXECUTION, panorama.values())
                .task("warp", LittlePlanet::warp,
                        panorama.values(), panorama.width(), panorama.height(), planet.values(), planet.width())
                .transferToHost(DataTransferMode.EVERY_EXECUTION, planet.values());
        return new TornadoExecutionPlan(graph.snapshot());
    }

    /** Takes {@code [--size PIXELS] [--output FILE] [PANORAMA]}. Exits with 1 if the device's picture is wrong. */
    public static void main(String[] args) throws TornadoExecutionPlanException {
        try {
            if (!run(Arguments.parse(args))) {
                System.exit(1);
            }
        } catch (IOException | Arguments.Invalid e) {
            System.err.println("LittlePlanet: " + e.getMessage());
            System.exit(2);
        }
    }

    private static boolean run(Arguments arguments) throws IOException, TornadoExecutionPlanException {
        Picture panorama = arguments.panorama() == null ? Town.draw() : Picture.read(arguments.panorama());
        int size = arguments.size();
        Picture planet = Picture.black(size, size);
        try (TornadoExecutionPlan plan = plan(panorama, planet)) {
            TornadoDevice device = plan.getDevice(0);
            print("Device", "%s, %s", device.getDeviceType(), device.getPhysicalDevice().getDeviceName());
            print("First run", "%.1f ms, with compilation", bestMilliseconds(1, plan::execute));
            print("Device time", "%.1f ms, with the copy of the result", bestMilliseconds(3, plan::execute));
        }

        Picture expected = Picture.black(size, size);
        print("JVM time", "%.1f ms, on one thread", bestMilliseconds(3,
                () -> warp(panorama.values(), panorama.width(), panorama.height(), expected.values(), size)));
        float difference = planet.largestDifference(expected);
        boolean correct = difference <= tolerance(panorama);
        print("Result", "%s the JVM's (largest difference %.1e)", correct ? "matches" : "DIFFERS FROM", difference);

        Path output = arguments.output();
        planet.writePng(output);
        print("Picture", "%s, %d x %d", output, size, size);
        return correct;
    }

    private static double bestMilliseconds(int runs, Runnable work) {
        long best = Long.MAX_VALUE;
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime();
            work.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best / 1e6;
    }

    private static void print(String label, String format, Object... values) {
        System.out.printf("%-13s%s%n", label + ":", String.format(Locale.ROOT, format, values));
    }
}
