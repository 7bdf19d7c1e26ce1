package tornado.fuzz;

import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One generated kernel: a class with the method {@code run} and its helpers, or else a {@link Scenario}.
 *
 * @param aliased whether it is given one array as both {@code ints} and {@code twin}
 * @param mayRunInOrder whether it may leave a parallel loop or carry a value around one, which is rightly serialised
 */
record Program(Suite suite, long seed, Node members, boolean aliased, boolean mayRunInOrder) {
    static final String PARAMETERS = Stream.of(Buffer.values()).map(b -> b.declaredType + " " + b.parameter())
            .collect(Collectors.joining(", ", "", ", int n, long wide, float real"));

    private static final String IMPORTS = """
            import static tornado.fuzz.Subjects.*;
            import java.util.Arrays;
            import uk.ac.manchester.tornado.api.KernelContext;
            import uk.ac.manchester.tornado.api.annotations.*;
            import uk.ac.manchester.tornado.api.types.arrays.*;

            """;

    static String className(long seed) {
        return "Kernel" + seed;
    }

    /** The two kinds of kernel cannot share a task, so each has runs of consecutive seeds. */
    static boolean usesContext(long seed) {
        return seed / 50 % 8 == 3;
    }

    Program with(Node changedMembers) {
        return new Program(suite, seed, changedMembers, aliased, mayRunInOrder);
    }

    String source() {
        String parent = suite == Suite.KERNELS ? "" : " extends " + Scenario.class.getName();
        return Node.statement(IMPORTS + "public class " + className(seed) + parent + " {\n#}", members).print();
    }

    /** The statement that runs it on the fields of an {@link Arguments}. */
    String call() {
        String start = className(seed) + (usesContext(seed) ? ".run(context, " : ".run(");
        return Stream.of(Buffer.values()).map(b -> b == Buffer.TWIN && aliased ? "alias" : b.parameter())
                .collect(Collectors.joining(", ", start, ", n, wide, real);"));
    }
}
