package tornado.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import tornado.benchmarks.report.Report;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.twins.Cuda;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Saves the benchmarks' emitted kernels, and on the simulator prints their counts, for scripts/diff-kernels.sh. */
public final class Snapshot {
    private Snapshot() {
    }

    /** Takes a folder, then the benchmarks' names and perhaps a mode. */
    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0]));
        Request request = Request.parse(Arrays.copyOfRange(args, 1, args.length));
        request.firstMode().select();
        Cuda cuda = Plans.backend() == TornadoVMBackendType.CUDA ? new Cuda() : null;
        Report report = new Report();
        for (Entry entry : request.among(Catalogue.ALL)) {
            report.attempt(entry.id(), () -> {
                Scale scale = cuda == null ? Scale.CPU : Scale.SIMULATOR;
                List<String> sources = Compilation.of(entry.create(scale)).sources();
                Files.write(folder.resolve(entry.id() + (cuda == null ? ".c" : ".cu")), sources);
                if (cuda != null) {
                    printCounts(cuda, entry, Assembly.of(cuda.nvrtc(), sources));
                }
                return 0.0;
            });
        }
        System.exit(report.hasFailures() ? 1 : 0);
    }

    private static void printCounts(Cuda cuda, Entry entry, Assembly assembly) throws TornadoExecutionPlanException {
        Counts counts = Counts.ofPlan(cuda, entry.create(Scale.SIMULATOR), Map.of());
        System.out.printf(Locale.ROOT, "%s instructions %.0f sectors %.0f conflicts %.0f registers %.0f spills %.0f%n",
                entry.id(), counts.instructions(), counts.sectors(), counts.conflicts(), assembly.registers(),
                assembly.spilledBytes());
    }
}
