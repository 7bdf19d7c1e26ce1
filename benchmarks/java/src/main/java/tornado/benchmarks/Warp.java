package tornado.benchmarks;

import static tornado.examples.LittlePlanet.mix;

import tornado.benchmarks.suite.Chunks;
import tornado.examples.LittlePlanet;
import tornado.examples.Picture;
import tornado.examples.Town;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;

/** The demo's kernel. */
public class Warp extends Comparison {
    static final int SIZE = 2048;

    private static final float PI = (float) Math.PI;

    private final Picture panorama = Town.draw();
    private final Picture planet = Picture.black(SIZE, SIZE);
    private final float[] heapPanorama = panorama.values().toHeapArray();
    private final float[] heapPlanet = planet.values().toHeapArray();

    @Override
    TornadoExecutionPlan prepare() {
        return LittlePlanet.plan(panorama, planet);
    }

    @Override
    void runInStreams() {
        Chunks.inParallel(SIZE,
                (from, to) -> warp(heapPanorama, panorama.width(), panorama.height(), heapPlanet, SIZE, from, to));
    }

    @Override
    void compare() {
        requireClose("planet", planet.values(), heapPlanet, LittlePlanet.tolerance(panorama));
    }

    /** {@link LittlePlanet#warp}, line for line, for some of the rows. */
    private static void warp(float[] panorama, int width, int height, float[] planet, int size, int from, int to) {
        for (int y = from; y < to; y++) {
            for (int x = 0; x < size; x++) {
                int dx = 2 * x + 1 - size;
                int dy = 2 * y + 1 - size;
                if (dx * dx + dy * dy > size * size) {
                    continue;
                }
                float radius = (float) Math.sqrt((float) (dx * dx + dy * dy)) * LittlePlanet.ZOOM / size;
                float longitude = (float) Math.atan2(dx, -dy);
                float fromZenith = PI - 2 * (float) Math.atan(radius);
                float u = (longitude / (2 * PI) + 0.5f) * (width - 2);
                float v = fromZenith / PI * (height - 2);
                for (int colour = 0; colour < Picture.COLOURS; colour++) {
                    int row = (colour * height + (int) v) * width;
                    float upper = mix(panorama[row + (int) u], panorama[row + (int) u + 1], u);
                    float lower = mix(panorama[row + width + (int) u], panorama[row + width + (int) u + 1], u);
                    planet[(colour * size + y) * size + x] = mix(upper, lower, v);
                }
            }
        }
    }
}
