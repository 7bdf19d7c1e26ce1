package tornado.samples;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.matrix.Matrix2DFloat;

/** What the tests of {@code tornado compile} compile. */
final class Kernels {
    record Scaler(float factor, float[] values) {
        void scale() {
            for (@Parallel int i = 0; i < values.length; i++) {
                values[i] *= factor;
            }
        }
    }

    private Kernels() {
    }

    static void gather(int[] places, FloatArray from, float[] to) {
        for (@Parallel int i = 0; i < places.length; i++) {
            to[i] = from.get(places[i]);
        }
    }

    private static void fill(int[] values, int count) {
        for (@Parallel int i = 0; i < count; i++) {
            values[i] = 1;
        }
    }

    static void fill(Matrix2DFloat matrix, float value) {
        for (@Parallel int i = 0; i < matrix.getNumRows(); i++) {
            for (@Parallel int j = 0; j < matrix.getNumColumns(); j++) {
                matrix.set(i, j, value);
            }
        }
    }

    static void reverse(KernelContext context, int[] values, int size) {
        int[] shared = context.allocateIntLocalArray(size);
        shared[context.localIdx] = values[context.globalIdx];
        context.localBarrier();
        values[context.globalIdx] = shared[size - 1 - context.localIdx];
    }

    static void recurse(int[] values) {
        if (values[0]-- > 0) {
            recurse(values);
        }
    }
}
