package tornado.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;

/** How compilation's time and memory grow with a kernel's size. Each figure is from a new process, with no cache. */
final class GrowthTable {
    private static final List<String> CUDA = List.of("-Dtornado.backends=cuda", "-Dtornado.simulate=sm_90");
    private static final List<String> CPU = List.of("-Dtornado.backends=cpu", "-Dtornado.simulate=");

    /** Times are in milliseconds. The memory is what the process's peak grew by, with the device's compiler. */
    private record Cost(double operations, double ours, double compiler, double megabytes) {
    }

    private final Columns table = new Columns("Shape|%-8s", "Size|%3.0fx", "Operations|%10.0f",
            "To CUDA C, ms|%13.0f", "NVRTC, ms|%9.0f", "Memory, MB|%10.0f",
            "To LLVM IR, ms|%14.0f", "LLVM, ms|%8.0f", "Memory, MB|%10.0f");

    static void print(Request request, Report report) {
        GrowthTable growth = new GrowthTable();
        for (LargeKernel kernel : LargeKernel.values()) {
            for (int size : request.quick() ? new int[] {1, 3} : new int[] {1, 3, 10}) {
                report.attempt(kernel + " at " + size + "x", () -> growth.printRow(kernel, size));
            }
        }
    }

    private double printRow(LargeKernel kernel, int size) throws IOException {
        Path folder = Files.createTempDirectory("growth");
        Path source = folder.resolve(LargeKernel.CLASS + ".java");
        try {
            Files.writeString(source, kernel.source(size));
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-proc:none", "" + source) != 0) {
                throw new IllegalStateException("javac failed");
            }
            Cost cuda = measure(CUDA, kernel, folder);
            Cost cpu = measure(CPU, kernel, folder);
            table.row(kernel.toString(), size, cpu.operations(), cuda.ours(), cuda.compiler(), cuda.megabytes(),
                    cpu.ours(), cpu.compiler(), cpu.megabytes());
            return cuda.ours();
        } finally {
            Files.deleteIfExists(folder.resolve(LargeKernel.CLASS + ".class"));
            Files.deleteIfExists(source);
            Files.delete(folder);
        }
    }

    private static Cost measure(List<String> device, LargeKernel kernel, Path folder) throws IOException {
        List<String> options = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.addAll(device);
        options.add("-Dtornado.cache.size=0");
        Process process = Jvm.of(options, LargeCompilation.class, List.of(kernel.name(), folder.toString()))
                .redirectErrorStream(true).start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(said);
        }
        return new Cost(sum("operations ([0-9]+)", said), sum("(?:translate|lower|generate) ([0-9.]+) ms", said),
                sum("compile ([0-9.]+) ms", said), sum("grew by ([0-9]+) KB", said) / 1024);
    }

    private static double sum(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().mapToDouble(match -> Double.parseDouble(match.group(1)))
                .sum();
    }
}
