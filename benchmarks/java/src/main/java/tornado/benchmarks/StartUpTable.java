package tornado.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;

/** The time from starting a process to its first result, on the CPU device and with the kernel cache warm. */
final class StartUpTable {
    private StartUpTable() {
    }

    static void print(Request request, Report report) {
        report.judge(Target.START_UP, report.attempt("start-up", () -> {
            double[] planned = new double[request.quick() ? 7 : 31];
            double[] direct = new double[planned.length];
            // This fills the cache.
            timeFirstResult("plan");
            for (int i = 0; i < planned.length; i++) {
                planned[i] = timeFirstResult("plan");
                direct[i] = timeFirstResult("direct");
            }
            double withPlan = Medians.of(Arrays.stream(planned));
            double without = Medians.of(Arrays.stream(direct));
            new Columns("With a plan, ms|%15.1f", "Direct call, ms|%15.1f", "Ratio|%5.2fx")
                    .row(withPlan, without, withPlan / without);
            return withPlan / without;
        }));
    }

    private static double timeFirstResult(String way) throws IOException {
        ProcessBuilder program =
                Jvm.of(ManagementFactory.getRuntimeMXBean().getInputArguments(), FirstResult.class, List.of(way));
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
