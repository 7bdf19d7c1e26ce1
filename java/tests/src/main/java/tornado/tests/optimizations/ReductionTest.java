package tornado.tests.optimizations;

import static tornado.tests.harness.Data.bytes;
import static tornado.tests.harness.Data.floats;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Data.wholeFloats;
import static tornado.tests.harness.Kernels.kernel;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;

/** Copies for updates by key, and reductions over nests. Floating-point terms add up exactly in any order. */
class ReductionTest {
    private static final String COPIES = "a copy for each group";
    private static final int MANY = 40_003;

    private static int[] keys(int count, int range) {
        return IntStream.range(0, count).map(i -> Math.floorMod(i * 7919 + (i >> 4), range)).toArray();
    }

    @Test
    void histogramOfBytes() {
        kernel((image, counts) -> {
            for (@Parallel int i = 0; i < image.length; i++) {
                counts[image[i] & 0xff]++;
            }
        }, bytes(MANY), ints(256)).optimized(COPIES, true).check();
    }

    @SuppressWarnings("lossy-conversions")
    private static void groupBy(int[] key, float[] x, float[] sum, float[] least, int[] most, @Reduce long[] all) {
        for (@Parallel int i = 0; i < key.length; i++) {
            sum[key[i]] += 0.5 * x[i];
            least[key[i]] = Math.min(least[key[i]], x[i] + i % 1000);
            if (i % 977 > most[key[i]]) {
                most[key[i]] = i % 977;
            }
            all[0] += key[i];
        }
    }

    @Test
    void severalArraysAndATotal() {
        float[] x = wholeFloats(MANY);
        kernel(ReductionTest::groupBy, keys(MANY, 37), x, wholeFloats(37), wholeFloats(37), ints(37), new long[1])
                .optimized(COPIES, true).check();
    }

    private static void bits(int[] key, long[] least, long[] any, int[] all, int[] parity, int[] product) {
        for (@Parallel int i = 0; i < key.length; i++) {
            least[key[i]] = Math.min(least[key[i]], (long) (i % 999 - 500) << 33);
            any[key[i]] |= 1L << (i % 61 & key[i]);
            all[key[i]] &= ~(1 << (i & key[i]));
            parity[key[i]] ^= i;
            product[key[i]] *= i | 1;
        }
    }

    @ParameterizedTest
    @CsvSource({"11, true", "2000, false"})
    void everyOperatorByKey(int range, boolean copies) {
        kernel(ReductionTest::bits, keys(5003, range), new long[range], new long[range], ints(range), ints(range),
                ints(range)).optimized(COPIES, copies).check();
    }

    private static void count(int[] key, int[] counts, int[] first) {
        for (@Parallel int i = 0; i < key.length; i++) {
            counts[key[i]] += 1000 / (key[i] - first[0]);
        }
    }

    @Test
    void firstBadKeyIsReported() {
        int[] key = keys(MANY, 5);
        key[30_000] = -1;
        key[20_300] = 77;
        key[20_255] = 55;
        kernel(ReductionTest::count, key, new int[5], new int[] {-1}).checkFault();
    }

    @Test
    void copiesNeedNoChecks() {
        kernel(ReductionTest::count, keys(MANY, 5), new int[5], new int[] {-1}).with("tornado.checks", "false")
                .optimized(COPIES, true).check();
    }

    @Test
    void sparseUpdatesGetNoCopies() {
        kernel(ReductionTest::count, keys(3000, 2999), new int[2999], new int[] {-1}).optimized(COPIES, false).check();
    }

    @Test
    void elementOfOneIterationRoundsAsOnTheJvm() {
        int[] key = keys(MANY, 9);
        float[] x = new float[MANY];
        key[777] = 9;
        x[5] = 1f;
        x[777] = 1f;
        float[] sums = new float[10];
        sums[9] = 1 << 24;
        kernel((k, values, out) -> {
            for (@Parallel int i = 0; i < k.length; i++) {
                for (int again = 0; again < 2; again++) {
                    out[k[i]] += values[i];
                }
            }
        }, key, x, sums).optimized(COPIES, false).check();
    }

    private static void accumulate(int[] cluster, float[] points, int dimensions, float[] sums, int[] sizes) {
        for (@Parallel int i = 0; i < cluster.length; i++) {
            for (int d = 0; d < dimensions; d++) {
                sums[cluster[i] * dimensions + d] += points[i * dimensions + d];
            }
            sizes[cluster[i]]++;
        }
    }

    @ParameterizedTest
    @CsvSource({"2001, 3, 7, true", "2001, 45, 7, true", "3, 40003, 1, false", "500, 5, 499, false"})
    void rowsAddedByKey(int rows, int dimensions, int clusters, boolean copies) {
        kernel(ReductionTest::accumulate, keys(rows, clusters), wholeFloats(rows * dimensions), dimensions,
                new float[clusters * dimensions], new int[clusters]).optimized(COPIES, copies).check();
    }

    @Test
    void checkAfterAnInnerLoopComesAfterItsChecks() {
        int[] cluster = keys(2001, 6);
        cluster[2000] = 6;
        kernel(ReductionTest::accumulate, cluster, wholeFloats(2001 * 45 - 2), 45, new float[7 * 45], new int[6])
                .checkFault();
    }

    @Test
    void countsNeedNoAnnotation() {
        AtomicInteger negative = new AtomicInteger(5);
        kernel((in, positive) -> {
            for (@Parallel int i = 0; i < in.length; i++) {
                if (in[i] > 0) {
                    positive[0]++;
                } else {
                    negative.incrementAndGet();
                }
            }
        }, ints(MANY), new int[1]).check();
    }

    private static void bin(KernelContext context, int[] key, int[] counts) {
        if (context.globalIdx < key.length) {
            context.atomicAdd(counts, key[context.globalIdx], context.localIdx + context.groupIdx);
        }
    }

    @Test
    void atomicsOfAKernelContextKernel() {
        int[] key = keys(MANY, 20);
        int[] counts = new int[20];
        kernel(ReductionTest::bin, new KernelContext(), key, counts).on(grid(40_064, 64)).expecting(() -> {
            for (int i = 0; i < MANY; i++) {
                counts[key[i]] += i % 64 + i / 64;
            }
        }).check();
    }

    private static void volume(int[] in, int depth, int height, int width, @Reduce long[] sum) {
        for (@Parallel int z = 0; z < depth; z++) {
            for (@Parallel int y = 0; y < height; y++) {
                for (int x = 0; x < width; x++) {
                    sum[0] += (long) in[(z * height + y) * width + x] * (x + 3 * y + 7 * z);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"2, 3, 9001", "3001, 3, 3", "7, 101, 67"})
    void wholeNestOfAnyShape(int depth, int height, int width) {
        kernel(ReductionTest::volume, ints(depth * height * width), depth, height, width, new long[1]).check();
    }

    @Test
    void triangle() {
        kernel((in, sum) -> {
            for (@Parallel int y = 0; y < 300; y++) {
                for (int x = 0; x < y; x++) {
                    sum[0] += in[y * 300 + x];
                }
            }
        }, ints(90_000), new int[1]).check();
    }

    private static void gather(int[] row, int[] place, int[] in, int width, @Reduce int[] sum) {
        for (@Parallel int y = 0; y < row.length; y++) {
            int weight = in[row[y]];
            for (@Parallel int x = 0; x < width; x++) {
                sum[0] += weight * in[place[y * width + x]];
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"201", "200"})
    void earliestFaultOfANest(int badRow) {
        int[] row = new int[400];
        int[] place = new int[400 * 100];
        row[badRow] = -1;
        place[200 * 100 + 70] = -2;
        place[200 * 100 + 96] = -3;
        place[202 * 100] = -4;
        kernel(ReductionTest::gather, row, place, ints(3), 100, new int[1]).checkFault();
    }

    private static void largest(float[] in, int width, @Reduce float[] first) {
        for (@Parallel int y = 0; y < in.length / width; y++) {
            for (@Parallel int x = 0; x < width; x++) {
                if (in[y * width + x] > first[0]) {
                    first[0] = in[y * width + x];
                }
            }
        }
    }

    @Test
    void nestKeepsTheFirstOfTwoZeros() {
        float[] in = new float[400 * 100];
        Arrays.fill(in, 0, 2170, -1);
        in[2170] = -0f;
        kernel(ReductionTest::largest, in, 100, new float[] {-5}).check();
    }

    private static void staged(int[] in, @Reduce int[] sum) {
        for (@Parallel int i = 0; i < in.length; i++) {
            int before = sum[0];
            sum[0] = before + 1000;
            if (in[i] > 0) {
                sum[0] = before + in[i];
            }
        }
    }

    @Test
    void totalThatAnIterationStoresTwice() {
        kernel(ReductionTest::staged, ints(MANY), new int[1]).check();
    }

    private static void rowSums(float[] in, int width, float[] out, @Reduce float[] largest) {
        for (@Parallel int y = 0; y < out.length; y++) {
            float sum = 0;
            for (int x = 0; x < width; x++) {
                sum += in[y * width + x];
            }
            out[y] = sum;
            if (y % 3 != 0) {
                largest[0] = Math.max(largest[0], sum);
            }
        }
    }

    @Test
    void sumsAlongRowsStayInOrder() {
        kernel(ReductionTest::rowSums, floats(300 * 131), 131, new float[300], new float[] {-1e9f})
                .optimized("terms in a buffer", true).check();
    }
}
