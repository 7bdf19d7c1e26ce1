package tornado.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.tools.ToolProvider;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fuzzer finds what it should. Bugs are planted by giving the device a changed copy of each kernel. */
class FuzzTest {
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    private List<Job.Result> fuzz(String options) throws Exception {
        return fuzz(options, null);
    }

    private List<Job.Result> fuzz(String options, UnaryOperator<String> plantedBug) throws Exception {
        assumeTrue(ToolProvider.getSystemJavaCompiler() != null, "this Java runtime has no compiler");
        Settings settings = Settings.parse(("--devices cpu --jobs 1 " + options).split(" "));
        return new Fuzz(settings, new PrintStream(output), plantedBug).run();
    }

    /** Runs the statement when the kernel's class is initialised. */
    private static UnaryOperator<String> initializing(String statement) {
        return source -> source.replaceFirst("public class .*", "$0 static { " + statement + " }");
    }

    @Test
    void catchesAndShrinksAPlantedBug() throws Exception {
        String kernels = "--seed 1 --count 10 --shrink 1";
        assertEquals(List.of(), fuzz(kernels));

        List<Job.Result> failures = fuzz(kernels, source -> source.replace(" ^ ", " | "));
        assertFalse(failures.isEmpty());
        // A wrong number shows in an array, or in whether and how the kernel faults.
        Verdict verdict = failures.get(0).verdict();
        assertTrue(List.of(Verdict.Kind.WRONG_RESULT, Verdict.Kind.WRONG_FAULT).contains(verdict.kind()),
                verdict::toString);
        Program small = failures.get(0).program();
        String code = small.members().print();
        assertTrue(code.contains("^") && code.lines().count() <= 15, code);
        assertTrue(code.length() * 2 < Generator.generate(small.seed()).members().print().length(), code);
        assertTrue(output.toString().contains(small.source()), output::toString);
    }

    @Test
    void catchesAPlantedBugInAGraphAndCountsOptimisations() throws Exception {
        String graphs = "--suite graphs --seed 1 --count 4 --shrink 0";
        assertEquals(List.of(), fuzz(graphs));
        assertTrue(output.toString().matches("(?s).*Optimisations on cpu: .*task fusion=\\d.*"), output::toString);
        assertTrue(fuzz(graphs, source -> source.replace(" * ", " + ")).stream()
                .anyMatch(failure -> failure.verdict().kind() == Verdict.Kind.WRONG_RESULT), output::toString);
    }

    @Test
    void countsTheStepsOfRandomSchedulesAndPrintsThoseOfAFailure() throws Exception {
        fuzz("--suite nests --count 4 --schedules 100 --shrink 0", source -> source.replace(" + ", " - "));
        assertTrue(output.toString().matches("(?s).*with -Dtornado.schedule='g0.t0#0: \\w.*Steps on cpu: .\\w+=\\d.*"),
                output::toString);
    }

    @Test
    void compileErrorIsAFailure() throws Exception {
        List<Job.Result> failures = fuzz("--count 1 --shrink 0",
                source -> source.replaceFirst("void run\\(.*", "$0 System.gc();"));
        assertEquals(Verdict.Kind.NOT_COMPILED, failures.get(0).verdict().kind());
    }

    @Test
    void crashIsReportedWithItsSeed() throws Exception {
        fuzz("--seed 7 --count 2 --shrink 0", initializing("Runtime.getRuntime().halt(1);"));
        assertTrue(output.toString().matches("(?s).*seed 7 on cpu: crashed.*seed 8 on cpu: crashed.*"),
                output::toString);
    }

    @Test
    void hangIsReportedWithItsSeed() throws Exception {
        fuzz("--seed 7 --count 1 --shrink 0 --timeout 2",
                initializing("new java.util.concurrent.CompletableFuture<>().join();"));
        assertTrue(output.toString().contains("seed 7 on cpu: hung"), output::toString);
    }

    @Test
    void aSeedAlwaysGivesTheSameKernel() {
        assertEquals(Fuzz.programs(1, 50), Fuzz.programs(1, 50));
        assertEquals(49, Fuzz.programs(1, 50).stream().map(Program::members).distinct().count());
    }

    @ParameterizedTest
    @CsvSource({"--count 0, --count needs a number", "--seed, --seed needs a value", "--fast, unknown option --fast",
        "--devices tpu, unknown device tpu"})
    void badOptionIsNamed(String options, String message) {
        Exception error = assertThrows(IllegalArgumentException.class, () -> Settings.parse(options.split(" ")));
        assertTrue(error.getMessage().startsWith(message), error.getMessage());
    }
}
