package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.intArray;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import tornado.tests.harness.Data;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;
import uk.ac.manchester.tornado.api.types.vectors.Float3;

/** Objects that come from the host: arguments, receivers, captured values and statics. */
class ArgumentTest {
    private static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19};
    private static final float[][] WEIGHTS = {{1, 2, 1}, {2, 4, 2}, {-1, -2, -1}};
    private static final FloatArray OFF_HEAP_TABLE = floatArray(16);
    private static final double COMPUTED = Math.sqrt(2) / PRIMES.length;
    private static final Range UNIT = new Range(-1, 1);
    private static int mutableStatic;

    private record Range(float low, float high) {
        float clamp(float x) {
            return Math.max(low, Math.min(high, x));
        }
    }

    private enum Operation {
        ADD {
            @Override
            int apply(int a, int b) {
                return a + b;
            }
        },
        MULTIPLY {
            @Override
            int apply(int a, int b) {
                return a * b;
            }
        };

        abstract int apply(int a, int b);
    }

    private static class Signal {
        final float[] samples = floats(N);
        float gain = 2;
    }

    private static final class Filter extends Signal {
        final FloatArray output = new FloatArray(N);
        final Range range = new Range(-3, 5);
        byte offset = -2;
        boolean enabled = true;
        long runs;

        void run() {
            for (@Parallel int i = 0; i < samples.length; i++) {
                output.set(i, enabled ? range.clamp(samples[i] * gain + offset) : -1);
            }
        }

        void runInto(float[] out) {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = samples[i] * gain;
            }
        }
    }

    @Test
    void instanceMethodWithInheritedFields() {
        kernel(new Filter()::run).check();
    }

    @Test
    void instanceMethodWithArguments() {
        kernel(new Filter()::runInto, new float[N]).check();
    }

    @Test
    void receiverAsFirstArgument() {
        kernel(Filter::runInto, new Filter(), new float[N]).check();
    }

    @Test
    void fieldsAreReadAtEachExecution() {
        Filter filter = new Filter();
        kernel(Filter::run, filter).withPlan(plan -> {
            plan.check();
            filter.gain = -0.5f;
            filter.samples[3] = 1;
            plan.check();
            filter.enabled = false;
            plan.check();
        });
    }

    @Test
    void writtenFieldsComeBack() {
        kernel(filter -> {
            filter.gain += filter.samples[0];
            filter.run();
            filter.runs += 1L << 40;
            filter.offset--;
            filter.enabled = filter.output.get(0) > 100;
        }, new Filter()).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }

    @Test
    void recordAndVectorArguments() {
        kernel((data, range, axis) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = range.clamp(data[i]) * axis.getY() + axis.get(i % 3);
            }
        }, floats(N), new Range(-2, 0.5f), new Float3(1, 2, 3)).check();
    }

    @ParameterizedTest
    @EnumSource(Operation.class)
    void enumArgumentWithABody(Operation operation) {
        kernel((data, op) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = op.apply(data[i], i);
            }
        }, ints(N), operation).check();
    }

    @Test
    void arrayOfRecordsAsArgument() {
        kernel((data, ranges) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = ranges[i % ranges.length].clamp(data[i]);
            }
        }, floats(N), new Range[] {UNIT, new Range(0, 2), new Range(-3, -2)}).check();
    }

    @Test
    void nullArgumentField() {
        record Layer(float[] values, float[] bias) {
        }
        kernel(layer -> {
            for (@Parallel int i = 0; i < layer.values.length; i++) {
                layer.values[i] += layer.bias == null ? 1 : layer.bias[i];
            }
        }, new Layer(floats(N), null)).check();
    }

    @Test
    void staticFinalValuesAndTables() {
        kernel(out -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = PRIMES[i % PRIMES.length] * COMPUTED + WEIGHTS[i % 3][i / 3 % 3]
                        + UNIT.clamp(OFF_HEAP_TABLE.get(i & 15));
            }
        }, new double[N]).check();
    }

    private static final class NotYetInitialised {
        static final int[] SQUARES = IntStream.range(0, 10).map(x -> x * x).toArray();
    }

    @Test
    void classIsInitialisedForTheKernel() {
        int[] out = new int[10];
        kernel(squares -> {
            for (@Parallel int i = 0; i < squares.length; i++) {
                squares[i] = NotYetInitialised.SQUARES[i];
            }
        }, out).expecting(() -> Arrays.setAll(out, x -> x * x)).check();
    }

    @Test
    void mutableStaticIsReadAtEachExecution() {
        kernel(out -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] = i * mutableStatic;
            }
        }, new int[N]).withPlan(plan -> {
            mutableStatic = 3;
            plan.check();
            mutableStatic = -8;
            plan.check();
        });
    }

    private static void addAll(int[] out, int amount, double scale, IntArray extra) {
        kernel(() -> {
            for (@Parallel int i = 0; i < out.length; i++) {
                out[i] += (int) (amount * scale) + extra.get(i);
            }
        }).check();
    }

    @Test
    void oneLambdaWithDifferentCaptures() {
        addAll(ints(N), 3, 1.5, intArray(N));
        addAll(ints(40), -9, 2.5, intArray(50));
    }

    @Test
    void oneKernelWithDifferentFunctions() {
        Task2<int[], IntUnaryOperator> map = (data, function) -> {
            for (@Parallel int i = 0; i < data.length; i++) {
                data[i] = function.applyAsInt(data[i]);
            }
        };
        int captured = ints(1)[0];
        kernel(map, ints(N), x -> x * captured).check();
        kernel(map, ints(N), Math::abs).check();
    }

    @Test
    void twoDimensionalArrays() {
        float[][] in = new float[13][];
        Arrays.setAll(in, row -> floats(29 + row));
        kernel((a, transposed) -> {
            for (@Parallel int y = 0; y < a.length; y++) {
                for (@Parallel int x = 0; x < transposed.length; x++) {
                    transposed[x][y] = a[y][x];
                }
            }
        }, in, new float[29][13]).check();
    }

    @Test
    void raggedRows() {
        int[][] rows = new int[20][];
        Arrays.setAll(rows, Data::ints);
        kernel(a -> {
            for (@Parallel int y = 0; y < a.length; y++) {
                int[] row = a[y];
                for (int x = 1; x < row.length; x++) {
                    row[x] += row[x - 1];
                }
            }
        }, rows).check();
    }
}
