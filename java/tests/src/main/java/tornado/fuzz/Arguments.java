package tornado.fuzz;

import java.util.List;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.types.arrays.CharArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.LongArray;

/**
 * The data of a task. A generated subclass holds several kernels, so that they share one run of the device's compiler,
 * and runs the one that {@link #selected} names.
 */
public abstract class Arguments {
    static final int N = 5;

    public final byte[] bytes = new byte[Buffer.LENGTH];
    public final CharArray chars = new CharArray(Buffer.LENGTH);
    public final short[] shorts = new short[Buffer.LENGTH];
    public final int[] ints = new int[Buffer.LENGTH];
    public final int[] twin = new int[Buffer.LENGTH];
    public final int[] alias = ints;
    public final LongArray longs = new LongArray(Buffer.LENGTH);
    public final FloatArray floats = new FloatArray(Buffer.LENGTH);
    public final double[] doubles = new double[Buffer.LENGTH];
    public final long[] out = new long[Buffer.LENGTH];
    public final long[] total = new long[Buffer.LENGTH];
    public int n;
    public long wide;
    public float real;
    public int selected;

    protected Arguments() {
    }

    /** {@code context} is null for kernels with parallel loops. */
    public abstract void run(KernelContext context);

    Object[] arrays() {
        return new Object[] {bytes, chars, shorts, ints, twin, longs, floats, doubles, out, total};
    }

    void fill(long seed) {
        Dice dice = new Dice(~seed);
        n = N;
        wide = dice.aLong();
        real = dice.aFloat();
        for (int i = 0; i < Buffer.LENGTH; i++) {
            bytes[i] = (byte) dice.anInt();
            chars.set(i, (char) dice.anInt());
            shorts[i] = (short) dice.anInt();
            ints[i] = dice.anInt();
            twin[i] = dice.anInt();
            longs.set(i, dice.aLong());
            floats.set(i, dice.aFloat());
            doubles[i] = dice.aDouble();
            out[i] = i;
            total[i] = 7;
        }
    }

    /** Every element, by index and then by {@link Buffer}. Boxes are equal if their bits are, or both are NaN. */
    List<List<Object>> contents() {
        return IntStream.range(0, Buffer.LENGTH).mapToObj(i -> List.<Object>of(bytes[i], (int) chars.get(i), shorts[i],
                ints[i], twin[i], longs.get(i), floats.get(i), doubles[i], out[i], total[i])).toList();
    }
}
