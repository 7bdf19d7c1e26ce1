package tornado.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** Runs each {@link Comparison} on the default device under JMH, and prints a table of the times. */
public final class Main {
    private static final String ROW = "%-31s %20s %20s %9s%n";

    private record Effort(int forks, int warmUps, int measurements, TimeValue each) {
    }

    private Main() {
    }

    /** Takes {@code --quick} for rougher times, or {@code --check} to compare the results and time nothing. */
    public static void main(String[] args) throws RunnerException, TornadoExecutionPlanException {
        switch (String.join(" ", args)) {
            case "" -> time(new Effort(3, 3, 5, TimeValue.seconds(1)));
            case "--quick" -> time(new Effort(1, 2, 4, TimeValue.milliseconds(500)));
            case "--check" -> check();
            default -> {
                System.err.println("Usage: tornado.benchmarks.Main [--quick | --check]");
                System.exit(2);
            }
        }
    }

    private static void check() throws TornadoExecutionPlanException {
        for (Comparison comparison : List.of(new Warp(), new BlackScholes())) {
            comparison.setUp();
            comparison.tearDown();
            System.out.println(comparison.getClass().getSimpleName() + ": the device and the streams agree");
        }
    }

    private static void time(Effort effort) throws RunnerException {
        System.out.printf("Device: %s%nJVM:    %s, %d processors%n%n",
                TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice().getPhysicalDevice().getDeviceName(),
                Runtime.version(), Runtime.getRuntime().availableProcessors());
        System.out.printf(ROW, "Kernel", "execute(), ms", "Parallel stream, ms", "Speed-up");
        printRow("Warp, " + Warp.SIZE + " x " + Warp.SIZE, Warp.class, effort);
        printRow("Black-Scholes, " + BlackScholes.OPTIONS + " options", BlackScholes.class, effort);
        System.out.printf("%nMeans and 99.9%% confidence intervals. Results checked. The CPU device's target: 3x.%n");
    }

    private static void printRow(String title, Class<? extends Comparison> type, Effort effort) throws RunnerException {
        Result<?> device = measure(type.getName() + ".device", effort);
        Result<?> streams = measure(type.getName() + ".streams", effort);
        System.out.printf(ROW, title, format(device), format(streams),
                String.format(Locale.ROOT, "%.1fx", streams.getScore() / device.getScore()));
    }

    private static Result<?> measure(String benchmark, Effort effort) throws RunnerException {
        return new Runner(new OptionsBuilder()
                .include(Pattern.quote(benchmark) + "$")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.MILLISECONDS)
                .forks(effort.forks())
                .warmupIterations(effort.warmUps())
                .warmupTime(effort.each())
                .measurementIterations(effort.measurements())
                .measurementTime(effort.each())
                .jvmArgsAppend("-Dtornado.recover.bailout=false")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build()).runSingle().getPrimaryResult();
    }

    private static String format(Result<?> result) {
        return String.format(Locale.ROOT, "%.2f +- %.2f", result.getScore(), result.getScoreError());
    }
}
