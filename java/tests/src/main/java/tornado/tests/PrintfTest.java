package tornado.tests;

import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.edgeDoubles;
import static tornado.tests.harness.Data.edgeFloats;
import static tornado.tests.harness.Data.edgeInts;
import static tornado.tests.harness.Data.edgeLongs;
import static tornado.tests.harness.Data.floatArray;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.exceptions.Debug;

/** Printing from a kernel gives the JVM's text, in the JVM's order. */
class PrintfTest {
    @Test
    void integerConversions() {
        kernel((ints, longs) -> {
            for (@Parallel int i = 0; i < longs.length; i++) {
                System.out.printf("%d %5d|%-5d|%+d % d %08d %x %X %#x %o %#o%n", ints[i], i, i, i, i, ints[i], ints[i],
                        ints[i], i, ints[i], i);
                System.out.printf("%d %x %d %x %x%n", longs[i], longs[i], (byte) ints[i], (byte) ints[i],
                        (short) ints[i]);
            }
        }, edgeInts(), edgeLongs()).check();
    }

    @Test
    void floatingPointConversions() {
        kernel((floats, doubles) -> {
            for (@Parallel int i = 0; i < floats.length; i++) {
                System.out.printf("%f %.2f %10.3e %E %g %G %a%n", floats[i], floats[i], floats[i], doubles[i],
                        doubles[i], floats[i], doubles[i]);
            }
        }, edgeFloats(), edgeDoubles()).check();
    }

    @Test
    void charactersStringsAndPercent() {
        kernel(count -> {
            for (@Parallel int i = 0; i < count; i++) {
                System.out.printf("%c %-6s|%s %b 100%% \"é\\\t%n", (char) ('a' + i), "text", i / 2f, i % 2 == 0);
            }
        }, 5).check();
    }

    @Test
    void debugPrintf() {
        kernel(in -> {
            for (@Parallel int i = 0; i < in.getSize(); i++) {
                if (in.get(i) > 3.5f) {
                    Debug.printf("element %d is %.3f\n", i, in.get(i));
                }
            }
        }, floatArray(N)).check();
    }

    @Test
    void orderAcrossPhasesAndNestedLoops() {
        kernel(in -> {
            System.out.printf("start%n");
            for (@Parallel int y = 0; y < 9; y++) {
                for (@Parallel int x = 0; x < 35; x++) {
                    for (int k = 0; k < (in[y * 35 + x] & 3); k++) {
                        System.out.printf("%d,%d,%d%n", y, x, k);
                    }
                }
            }
            System.out.printf("end %d%n", in[0]);
        }, ints(N)).withPlan(plan -> {
            plan.check();
            plan.check();
        });
    }

    @Test
    void threadsOfAGridPrintInOrder() {
        kernel(c -> System.out.printf("thread %d%n", c.globalIdx), new KernelContext()).on(grid(96, 48))
                .expecting(() -> IntStream.range(0, 96).forEach(i -> System.out.printf("thread %d%n", i))).check();
    }
}
