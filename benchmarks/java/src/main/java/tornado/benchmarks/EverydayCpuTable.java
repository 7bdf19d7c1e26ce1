package tornado.benchmarks;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.spellings.Spelling;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.CCompiler;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** The everyday kernels and the spellings on the CPU device. The sides share a JVM, and run one after another. */
final class EverydayCpuTable {
    /** How much longer a stream is warmed up and timed, as the JVM has to compile it first. */
    private static final int JIT_FACTOR = 3;

    private final Report report;
    private final Duration period;

    private EverydayCpuTable(Request request, Report report) {
        this.report = report;
        period = Duration.ofMillis(request.quick() ? 80 : 500);
    }

    static void printKernels(Request request, Report report) {
        new EverydayCpuTable(request, report).compareWithTwins(request.among(Catalogue.EVERYDAY));
    }

    static void printSpellings(Request request, Report report) {
        EverydayCpuTable table = new EverydayCpuTable(request, report);
        List<Spelling> spellings = request.among(Catalogue.SPELLINGS);
        Map<Spelling, Double> times = new HashMap<>();
        spellings.forEach(spelling -> times.put(spelling, table.timeDevice(spelling, spelling.create(Scale.CPU))));
        SpellingTable.print(spellings, report, new SpellingTable.Cost("execute(), us", Target.SPELLING_TIME, times));
    }

    private void compareWithTwins(List<? extends Entry> entries) {
        boolean hasPolly = CCompiler.POLLY.isPresent();
        if (!hasPolly) {
            System.out.println("Polly is not measured: no clang that has it is on the PATH or in TORNADO_POLLY.");
        }
        Series streams = new Series("Everyday kernels' speed-up over parallel streams", Target.EVERYDAY_STREAMS_MEAN);
        Series natives = new Series("Everyday kernels' time over the faster C twin's", Target.EVERYDAY_C);
        Series openMps = new Series("Everyday kernels' time over the OpenMP twin's", Target.EVERYDAY_OPENMP);
        Columns table = new Columns("Benchmark|%-15s", "Size|%-19s", "execute(), us|%13.0f", "Streams, us|%11.0f",
                "Speed-up|%7.2fx", "OpenMP, us|%10.0f", "Ratio|%6.2fx", "Polly, us|%12.0f",
                "Over the faster|%14.2fx");
        for (Entry entry : entries) {
            Workload workload = entry.create(Scale.CPU);
            double ours = timeDevice(entry, workload);
            double java = report.attempt(entry.id() + "'s stream",
                    () -> Side.inJava(workload, "the stream", workload::runInStreams)
                            .medianTime(period.multipliedBy(JIT_FACTOR)));
            double openMp = timeTwin(CCompiler.OPENMP, entry, workload);
            double polly = hasPolly ? timeTwin(CCompiler.POLLY, entry, workload) : Double.POSITIVE_INFINITY;
            table.row(entry.id(), workload.size(), ours, java, streams.add(entry, java / ours), openMp,
                    openMps.add(entry, ours / openMp), hasPolly ? polly : "not measured",
                    natives.add(entry, ours / Math.min(openMp, polly)));
        }
        table.row("Geom. mean", "", "", "", streams.mean(), "", openMps.mean(), "", natives.mean());
        report.plot(streams);
        report.plot(natives);
        if (entries.equals(Catalogue.EVERYDAY)) {
            report.judge(Target.EVERYDAY_STREAMS_MEAN, streams.mean());
            report.judge(Target.EVERYDAY_STREAMS_WORST, streams.worst());
            report.judge(Target.EVERYDAY_OPENMP, openMps.mean());
            report.judge(Target.EVERYDAY_OPENMP_WORST, openMps.worst());
            report.judge(Target.EVERYDAY_C, hasPolly ? natives.mean() : Double.NaN);
        }
    }

    private double timeDevice(Entry entry, Workload workload) {
        return report.attempt(entry.id(), () -> {
            try (TornadoExecutionPlan plan = workload.plan(DataTransferMode.EVERY_EXECUTION)) {
                return Side.device(workload, plan).medianTime(period);
            }
        });
    }

    private double timeTwin(CCompiler compiler, Entry entry, Workload workload) {
        return report.attempt(entry.id() + "'s " + compiler + " twin",
                () -> Side.twin(compiler, entry, workload).medianTime(period));
    }
}
