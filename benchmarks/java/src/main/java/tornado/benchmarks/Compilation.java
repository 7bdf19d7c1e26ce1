package tornado.benchmarks;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import tornado.benchmarks.suite.Workload;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** The source files that a workload's tasks become on the default device, and the time from bytecode to them. */
record Compilation(List<String> sources, double milliseconds) {
    private static final Pattern OUR_STAGES = Pattern.compile("(?:translate|lower|generate) ([0-9.]+) ms");

    static Compilation of(Workload workload) throws IOException, TornadoExecutionPlanException {
        Path folder = Files.createTempDirectory("kernels");
        try {
            double milliseconds = translate(workload, folder);
            List<String> sources = new ArrayList<>();
            for (File file : Stream.of(folder.toFile().listFiles()).sorted().toList()) {
                sources.add(Files.readString(file.toPath()));
            }
            return new Compilation(sources, milliseconds);
        } finally {
            Stream.of(folder.toFile().listFiles()).forEach(File::delete);
            Files.delete(folder);
        }
    }

    /** Writes the kernels to the folder, and returns the milliseconds that the runtime says they took. */
    private static double translate(Workload workload, Path folder) throws TornadoExecutionPlanException {
        PrintStream errors = System.err;
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        System.setErr(new PrintStream(said, true, StandardCharsets.UTF_8));
        try (TornadoExecutionPlan plan = Plans.resident(workload,
                Map.of("tornado.print.compile.times", "true", "tornado.print.kernel.dir", folder.toString()))) {
            plan.execute();
        } finally {
            System.setErr(errors);
        }
        return Assembly.numbers(OUR_STAGES, said.toString(StandardCharsets.UTF_8)).reduce(Double::sum)
                .orElse(Double.NaN);
    }
}
