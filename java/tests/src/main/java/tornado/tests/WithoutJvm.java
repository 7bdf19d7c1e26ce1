package tornado.tests;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Kernels that the C++ API's tests read from the class file. */
final class WithoutJvm {
    private static final float[] TABLE = {1, 2};

    private record Root(double value) {
        static Root of(float square) {
            return new Root(Math.sqrt(square));
        }
    }

    private WithoutJvm() {
    }

    static void addRoots(float a, FloatArray x, FloatArray y) {
        for (@Parallel int i = 0; i < y.getSize(); i++) {
            y.set(i, a * (float) Root.of(x.get(i)).value() + y.get(i));
        }
    }

    static void sum(HalfFloatArray x, @Reduce double[] total, long factor, boolean negate) {
        for (@Parallel int i = 0; i < x.getSize(); i++) {
            total[0] += x.get(i).getFloat32() * (negate ? -factor : factor);
        }
    }

    static void reverse(KernelContext context, IntArray x, int size) {
        int[] tile = context.allocateIntLocalArray(size);
        tile[context.localIdx] = x.get(context.globalIdx);
        context.localBarrier();
        x.set(context.globalIdx, tile[size - 1 - context.localIdx]);
    }

    static void wrap(int[] x, int modulus) {
        if (modulus < 0) {
            throw new IllegalArgumentException("modulus " + modulus);
        }
        x[0] = Math.floorMod(x[0], modulus);
    }

    static void lookUp(float[] x) {
        x[0] = TABLE[1];
    }

    static void lookUp(String key) {
        TABLE[0] = key.length();
    }
}
