package tornado.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;

/** The time from starting a process to its first result on the CPU device, with its kernel cached and without. */
final class StartUpTable {
    private StartUpTable() {
    }

    static void print(Request request, Report report) {
        Columns table = new Columns("Kernel|%-10s", "With a plan, ms|%15.1f", "Direct call, ms|%15.1f", "Ratio|%5.2fx");
        int runs = request.quick() ? 7 : 31;
        report.judge(Target.WARM_START, report.attempt("a warm start", () -> printRow(table, "cached", runs)));
        report.judge(Target.COLD_START,
                report.attempt("a cold start", () -> printRow(table, "not cached", runs, "-Dtornado.cache.size=0")));
    }

    private static double printRow(Columns table, String name, int runs, String... options) throws IOException {
        double[] planned = new double[runs];
        double[] direct = new double[runs];
        // This fills the cache, if there is one.
        timeFirstResult("plan", options);
        for (int i = 0; i < runs; i++) {
            planned[i] = timeFirstResult("plan", options);
            direct[i] = timeFirstResult("direct", options);
        }
        double withPlan = Medians.of(Arrays.stream(planned));
        double without = Medians.of(Arrays.stream(direct));
        table.row(name, withPlan, without, withPlan / without);
        return withPlan / without;
    }

    private static double timeFirstResult(String way, String... moreOptions) throws IOException {
        List<String> options = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.addAll(List.of(moreOptions));
        ProcessBuilder program = Jvm.of(options, FirstResult.class, List.of(way));
        long start = System.nanoTime();
        Process process = program.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader output = process.inputReader()) {
            String result = output.readLine();
            double milliseconds = (System.nanoTime() - start) / 1e6;
            if (process.onExit().join().exitValue() != 0 || !"42.0".equals(result)) {
                throw new IllegalStateException("the program printed " + result);
            }
            return milliseconds;
        }
    }
}
