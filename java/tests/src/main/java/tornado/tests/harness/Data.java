package tornado.tests.harness;

import java.util.Random;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.HalfFloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Inputs, the same in every run. */
public final class Data {
    /** The usual size: prime, so that no vector, warp or block width divides it. */
    public static final int N = 331;

    private Data() {
    }

    /** Values from -100 to 99. */
    public static int[] ints(int count) {
        return new Random(count).ints(count, -100, 100).toArray();
    }

    public static int[] range(int count) {
        return IntStream.range(0, count).toArray();
    }

    public static long[] longs(int count) {
        return new Random(count).longs(count).toArray();
    }

    /** Values from -4 to 4. */
    public static double[] doubles(int count) {
        return new Random(count).doubles(count, -4, 4).toArray();
    }

    public static float[] floats(int count) {
        return narrow(doubles(count));
    }

    /** Small whole numbers, whose sums are exact in any order. */
    public static float[] wholeFloats(int count) {
        return narrow(IntStream.of(ints(count)).asDoubleStream().toArray());
    }

    public static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    public static IntArray intArray(int count) {
        return IntArray.fromArray(ints(count));
    }

    public static FloatArray floatArray(int count) {
        return FloatArray.fromArray(floats(count));
    }

    public static HalfFloatArray halfArray(int count) {
        HalfFloatArray halves = new HalfFloatArray(count);
        float[] values = floats(count);
        for (int i = 0; i < count; i++) {
            halves.set(i, new HalfFloat(values[i]));
        }
        return halves;
    }

    public static int[] edgeInts() {
        return new int[] {0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, -128, -129, 255, 256, 32767, 32768,
            -32768, 65535, 65536, 16777217, 0x55555555, 0xdeadbeef, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE,
            Integer.MIN_VALUE + 1};
    }

    public static long[] edgeLongs() {
        return new long[] {0, 1, -1, 2, -3, 31, 32, 63, 64, 65, 255, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31,
            1L << 32, 0xffffffffL, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, 0x123456789abcdefL, -0x123456789abcdefL,
            Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1};
    }

    public static float[] edgeFloats() {
        return new float[] {0f, -0f, 1f, -1f, 0.1f, 0.5f, -0.5f, 0.49999997f, 1.5f, 2.5f, -2.5f, 3f, 255.9f, -129.5f,
            65504f, 8388609f, 0x1p31f, -0x1p31f, 0x1p63f, -1e20f, 1e-20f, Float.MIN_VALUE, -Float.MIN_NORMAL,
            Float.MAX_VALUE, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN};
    }

    public static double[] edgeDoubles() {
        return new double[] {0d, -0d, 1, -1, 0.1, 0.5, -0.5, 0.49999999999999994, 1.5, 2.5, -2.5, 3, 255.9, 1 + 0x1p-24,
            2147483647.5, -2147483648.5, 0x1p52 + 1, 0x1p63, -0x1p63, -1e200, 1e-200, Double.MIN_VALUE,
            -Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};
    }

    public static WorkerGrid grid(int global, int local) {
        WorkerGrid grid = new WorkerGrid1D(global);
        grid.setLocalWork(local, 1, 1);
        return grid;
    }

    public static float[] narrow(double[] values) {
        float[] floats = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            floats[i] = (float) values[i];
        }
        return floats;
    }
}
