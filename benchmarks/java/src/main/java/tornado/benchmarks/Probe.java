package tornado.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.spellings.Spelling;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.CCompiler;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/**
 * Checks benchmarks, and prints figures that hold on a busy machine: processor times on one thread for the CPU device,
 * and the counts for the simulator. With {@code --quick}, the JVM and the C twins are left out.
 */
public final class Probe {
    private static final Duration BUDGET = Duration.ofMillis(40);

    private final Request request;
    private final Report report = new Report();

    private Probe(Request request) {
        this.request = request;
    }

    /** Takes the benchmarks' names, or none for all, and perhaps a mode. */
    public static void main(String[] args) {
        System.setProperty("tornado.cpu.threads", "1");
        Probe probe = new Probe(Request.parse(args));
        CompletableFuture.runAsync(probe::print, Thread.ofPlatform().stackSize(CCompiler.STACK_BYTES)::start).join();
        System.exit(probe.report.hasFailures() ? 1 : 0);
    }

    private void print() {
        request.firstMode().select();
        if (Plans.isOnNvidias()) {
            Table.COUNTS.print(request, report);
        } else {
            timeKernels();
            timeSpellings();
        }
    }

    private void timeKernels() {
        List<Entry> entries = new ArrayList<>(request.entries());
        entries.addAll(request.among(Catalogue.EVERYDAY));
        if (entries.isEmpty()) {
            return;
        }
        CCompiler.useOneThread();
        Series speedUps = new Series("Speed-up over the JVM", Target.EVERYDAY_STREAMS_MEAN);
        Series ratios = new Series("Time over the C twin's", Target.EVERYDAY_C);
        Columns table = new Columns("Benchmark|%-15s", "Size|%-19s", "Ours, us|%9.0f", "JVM, us|%9.0f",
                "Speed-up|%7.2fx", "C, us|%9.0f", "Polly, us|%9.0f", "Ratio|%6.2fx");
        for (Entry entry : entries) {
            Workload workload = entry.create(Scale.CPU);
            double ours = timeDevice(entry, workload);
            double java = timeJvm(entry, workload);
            double c = timeTwin(CCompiler.OPENMP, entry, workload);
            double polly = workload instanceof Everyday ? timeTwin(CCompiler.POLLY, entry, workload) : Double.NaN;
            table.row(entry.id(), workload.size(), ours, java, speedUps.add(entry, java / ours), c, polly,
                    ratios.add(entry, ours / (polly < c ? polly : c)));
        }
        table.row("Geom. mean", "", "", "", speedUps.mean(), "", "", ratios.mean());
    }

    private void timeSpellings() {
        List<Spelling> spellings = request.among(Catalogue.SPELLINGS);
        Map<Spelling, Double> times = new HashMap<>();
        spellings.forEach(spelling -> times.put(spelling, timeDevice(spelling, spelling.create(Scale.CPU))));
        if (!spellings.isEmpty()) {
            SpellingTable.print(spellings, report, new SpellingTable.Cost("Ours, us", Target.SPELLING_TIME, times));
        }
    }

    private double timeDevice(Entry entry, Workload workload) {
        return report.attempt(entry.id(), () -> {
            try (TornadoExecutionPlan plan = workload.plan(DataTransferMode.EVERY_EXECUTION)) {
                return Side.device(workload, plan).leastProcessorTime(BUDGET);
            }
        });
    }

    private double timeJvm(Entry entry, Workload workload) {
        return request.quick() || !(workload instanceof Everyday everyday) ? Double.NaN : report.attempt(entry.id(),
                () -> Side.inJava(workload, "the JVM", everyday::runOnJvm).leastProcessorTime(BUDGET.multipliedBy(3)));
    }

    private double timeTwin(CCompiler compiler, Entry entry, Workload workload) {
        return request.quick() || !compiler.isPresent() ? Double.NaN : report.attempt(entry.id() + "'s twin",
                () -> Side.twin(compiler, entry, workload).leastProcessorTime(BUDGET));
    }
}
