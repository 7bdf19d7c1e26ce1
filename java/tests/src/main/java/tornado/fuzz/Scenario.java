package tornado.fuzz;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;

/** A generated plan: its arrays, its graphs of tasks, and the scalars of each of its executions. */
public abstract class Scenario {
    static final int ROUNDS = 3;

    /** How the graphs move an array. The host changes those that are uploaded at every execution, and no others. */
    public enum Role {
        /** Uploaded at every execution. No task may write it. */
        STREAMED,
        /** Uploaded and downloaded at every execution. */
        ROUND_TRIP,
        /** Uploaded at the first execution. */
        RESIDENT,
        /** Downloaded at every execution. */
        OUTPUT,
        /** Downloaded on demand. */
        ON_DEMAND,
        /** In no transfer. */
        UNNAMED;

        boolean isChangedByHost() {
            return this == STREAMED || this == ROUND_TRIP;
        }

        boolean isDownloaded() {
            return this == ROUND_TRIP || this == OUTPUT;
        }
    }

    record Data(String name, Object array, Role role) {
        int length() {
            return array instanceof TornadoNativeArray offHeap ? offHeap.getSize() : Array.getLength(array);
        }

        /** Boxes are equal if their bits are, or both are NaN. */
        List<Object> contents() {
            return IntStream.range(0, length()).<Object>mapToObj(i -> switch (array) {
                case IntArray ints -> ints.get(i);
                case FloatArray floats -> floats.get(i);
                case DoubleArray doubles -> doubles.get(i);
                default -> Array.get(array, i);
            }).toList();
        }

        /** Few reals are extreme, as one NaN hides all else in a sum. The others round, so their order shows. */
        void fill(long seed) {
            Dice dice = new Dice(seed * 31 + name.hashCode());
            boolean extreme = dice.percent(10);
            for (int i = 0; i < length(); i++) {
                double real = extreme && dice.percent(5) ? dice.aFloat() : dice.between(-3000, 3000) / 701.0;
                switch (array) {
                    case byte[] bytes -> bytes[i] = (byte) dice.anInt();
                    case short[] shorts -> shorts[i] = (short) dice.anInt();
                    case char[] chars -> chars[i] = (char) dice.anInt();
                    case int[] ints -> ints[i] = dice.anInt();
                    case long[] longs -> longs[i] = dice.aLong();
                    case float[] floats -> floats[i] = (float) real;
                    case IntArray ints -> ints.set(i, dice.anInt());
                    case FloatArray floats -> floats.set(i, (float) real);
                    case DoubleArray doubles -> doubles.set(i, real);
                    default -> Array.setDouble(array, i, real);
                }
            }
        }
    }

    final List<Data> data = new ArrayList<>();
    final List<List<Task>> graphs = new ArrayList<>(List.of(new ArrayList<>()));

    protected Scenario() {
    }

    /** Calls {@link #task} and {@link #nextGraph}. */
    public abstract void define();

    /** Sets the scalars for an execution, counting from 0. */
    public abstract void enter(int round);

    protected final <T> T array(String name, T array, Role role) {
        data.add(new Data(name, array, role));
        return array;
    }

    protected final void task(Task task) {
        graphs.getLast().add(task);
    }

    protected final void nextGraph() {
        graphs.add(new ArrayList<>());
    }

    protected static int byRound(int round, int... values) {
        return values[round];
    }
}
