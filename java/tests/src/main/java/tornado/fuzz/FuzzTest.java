package tornado.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import javax.tools.ToolProvider;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fuzzer finds what it should. Bugs are planted by a C compiler that first edits the CPU device's source. */
class FuzzTest {
    @TempDir
    private Path folder;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    private List<Job.Result> fuzz(String options) throws Exception {
        assumeTrue(ToolProvider.getSystemJavaCompiler() != null, "this Java runtime has no compiler");
        Settings settings = Settings.parse(("--devices cpu --jobs 1 " + options).split(" "));
        return new Fuzz(settings, new PrintStream(output)).run();
    }

    /** The option that makes the CPU device run {@code command} on each kernel's source {@code $file}. */
    private String sabotage(String command) throws IOException {
        Path compiler = Files.writeString(folder.resolve("saboteur"), """
                #!/bin/sh
                for file; do
                  case $file in *.c) %s ;; esac
                done
                exec ${CC:-cc} "$@"
                """.formatted(command));
        Files.setPosixFilePermissions(compiler, PosixFilePermissions.fromString("rwx------"));
        return " -Dtornado.cpu.compiler=" + compiler;
    }

    @Test
    void catchesAndShrinksAPlantedBug() throws Exception {
        String kernels = "--seed 1 --count 10 --shrink 1";
        assertEquals(List.of(), fuzz(kernels));

        List<Job.Result> failures = fuzz(kernels + sabotage("sed -i 's/ ^ / | /g' \"$file\""));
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
        assertTrue(fuzz(graphs + sabotage("sed -i 's/ \\* / + /g' \"$file\"")).stream()
                .anyMatch(failure -> failure.verdict().kind() == Verdict.Kind.WRONG_RESULT), output::toString);
    }

    @Test
    void countsTheStepsOfRandomSchedulesAndPrintsThoseOfAFailure() throws Exception {
        fuzz("--suite nests --count 4 --schedules 100 --shrink 0" + sabotage("echo '#error planted' >> \"$file\""));
        assertTrue(output.toString().matches("(?s).*with -Dtornado.schedule='g0.t0#0: \\w.*Steps on cpu: .\\w+=\\d.*"),
                output::toString);
    }

    @Test
    void compileErrorIsAFailure() throws Exception {
        List<Job.Result> failures = fuzz("--count 1 --shrink 0" + sabotage("echo '#error planted' >> \"$file\""));
        assertEquals(Verdict.Kind.NOT_COMPILED, failures.get(0).verdict().kind());
    }

    @Test
    void crashIsReportedWithItsSeed() throws Exception {
        fuzz("--seed 7 --count 2 --shrink 0"
                + sabotage("echo '__attribute__((constructor)) void crash(void) { __builtin_trap(); }' >> \"$file\""));
        assertTrue(output.toString().matches("(?s).*seed 7 on cpu: crashed.*seed 8 on cpu: crashed.*"),
                output::toString);
    }

    @Test
    void hangIsReportedWithItsSeed() throws Exception {
        fuzz("--seed 7 --count 1 --shrink 0 --timeout 2" + sabotage("sleep 600"));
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
