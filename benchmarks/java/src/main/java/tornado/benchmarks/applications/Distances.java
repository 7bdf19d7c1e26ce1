package tornado.benchmarks.applications;

import tornado.benchmarks.suite.Chunks;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The first half of a search for nearest neighbours: how far each latitude and longitude is from one place. */
final class Distances extends Everyday {
    Distances(Scale scale) {
        int n = size(scale.pick(30_000_001, 3_000_017, 100_003, 301));
        float latitude = scalar(30f);
        float longitude = scalar(-45f);
        FloatArray places = input(FloatArray.fromArray(floats(2 * n, -90, 90)));
        FloatArray distance = output(new FloatArray(n));
        tasks(graph -> graph.task("measure", Distances::measure, latitude, longitude, places, distance));
        streams(() -> Chunks.inParallel(n, (from, to) -> {
            for (int i = from; i < to; i++) {
                distance.set(i, between(i, latitude, longitude, places));
            }
        }));
    }

    static void measure(float latitude, float longitude, FloatArray places, FloatArray distance) {
        for (@Parallel int i = 0; i < distance.getSize(); i++) {
            distance.set(i, between(i, latitude, longitude, places));
        }
    }

    private static float between(int i, float latitude, float longitude, FloatArray places) {
        float north = places.get(2 * i) - latitude;
        float east = places.get(2 * i + 1) - longitude;
        return (float) Math.sqrt(north * north + east * east);
    }
}
