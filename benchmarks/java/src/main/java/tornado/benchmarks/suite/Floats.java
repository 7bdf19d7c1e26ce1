package tornado.benchmarks.suite;

import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** The same values twice: off the heap for the kernel and its native twins, and on it for the stream twin. */
record Floats(FloatArray array, float[] heap) {
    Floats(float[] heap) {
        this(FloatArray.fromArray(heap), heap);
    }
}
