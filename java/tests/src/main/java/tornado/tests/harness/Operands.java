package tornado.tests.harness;

import static tornado.tests.harness.Kernels.kernel;

import uk.ac.manchester.tornado.api.annotations.Parallel;

/** Kernels that apply a function to every pair of edge values of a type, and store all the results that it lists. */
public final class Operands {
    private Operands() {
    }

    public interface OfInts {
        long[] apply(int a, int b);
    }

    public interface OfLongs {
        long[] apply(long a, long b);
    }

    public interface OfFloats {
        double[] apply(float a, float b);
    }

    public interface OfDoubles {
        double[] apply(double a, double b);
    }

    public static KernelRun onInts(OfInts function) {
        int[] values = Data.edgeInts();
        return kernel(Operands::mapInts, function, values,
                new long[values.length * values.length * function.apply(1, 1).length]);
    }

    public static KernelRun onLongs(OfLongs function) {
        long[] values = Data.edgeLongs();
        return kernel(Operands::mapLongs, function, values,
                new long[values.length * values.length * function.apply(1, 1).length]);
    }

    public static KernelRun onFloats(OfFloats function) {
        float[] values = Data.edgeFloats();
        return kernel(Operands::mapFloats, function, values,
                new double[values.length * values.length * function.apply(1, 1).length]);
    }

    public static KernelRun onDoubles(OfDoubles function) {
        double[] values = Data.edgeDoubles();
        return kernel(Operands::mapDoubles, function, values,
                new double[values.length * values.length * function.apply(1, 1).length]);
    }

    private static void mapInts(OfInts function, int[] values, long[] out) {
        int n = values.length;
        for (@Parallel int pair = 0; pair < n * n; pair++) {
            long[] results = function.apply(values[pair / n], values[pair % n]);
            for (int k = 0; k < results.length; k++) {
                out[pair * results.length + k] = results[k];
            }
        }
    }

    private static void mapLongs(OfLongs function, long[] values, long[] out) {
        int n = values.length;
        for (@Parallel int pair = 0; pair < n * n; pair++) {
            long[] results = function.apply(values[pair / n], values[pair % n]);
            for (int k = 0; k < results.length; k++) {
                out[pair * results.length + k] = results[k];
            }
        }
    }

    private static void mapFloats(OfFloats function, float[] values, double[] out) {
        int n = values.length;
        for (@Parallel int pair = 0; pair < n * n; pair++) {
            double[] results = function.apply(values[pair / n], values[pair % n]);
            for (int k = 0; k < results.length; k++) {
                out[pair * results.length + k] = results[k];
            }
        }
    }

    private static void mapDoubles(OfDoubles function, double[] values, double[] out) {
        int n = values.length;
        for (@Parallel int pair = 0; pair < n * n; pair++) {
            double[] results = function.apply(values[pair / n], values[pair % n]);
            for (int k = 0; k < results.length; k++) {
                out[pair * results.length + k] = results[k];
            }
        }
    }
}
