package tornado.benchmarks;

import java.time.Duration;
import java.util.List;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.Cuda;
import tornado.benchmarks.twins.CudaTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Kernel times of the everyday kernels that have a CUDA twin. On the simulator it rehearses, and judges nothing. */
final class EverydayGpuTable {
    private final Cuda cuda = new Cuda();
    private final Duration period;
    private final Columns table =
            new Columns("Benchmark|%-15s", "Size|%-19s", "Ours, us|%10.1f", "Twin, us|%10.1f", "Ratio|%6.2fx");

    private EverydayGpuTable(Request request) {
        period = Duration.ofMillis(cuda.isSimulated() ? 0 : request.quick() ? 30 : 300);
    }

    static void print(Request request, Report report) {
        new EverydayGpuTable(request).print(request.among(Catalogue.EVERYDAY), report);
    }

    private void print(List<EverydayEntry> entries, Report report) {
        Series ratios = new Series("Everyday kernels' GPU time over the CUDA twin's", Target.EVERYDAY_GPU);
        entries.stream().filter(entry -> entry.create(Scale.CHECK).hasCudaTwin())
                .forEach(entry -> ratios.add(entry, report.attempt(entry.id(), () -> printRow(entry))));
        table.row("Geom. mean", "", "", "", ratios.mean());
        if (cuda.isSimulated()) {
            System.out.println("SIMULATED, at small sizes: no figure in this table says anything about a GPU.");
            return;
        }
        if (!cuda.hasNvrtc()) {
            return;
        }
        report.plot(ratios);
        if (entries.equals(Catalogue.EVERYDAY)) {
            report.judge(Target.EVERYDAY_GPU, ratios.mean());
        }
    }

    private double printRow(EverydayEntry entry) throws TornadoExecutionPlanException {
        Workload workload = entry.create(cuda.isSimulated() ? Scale.CHECK : Scale.GPU);
        workload.prepareReference();
        // The plan stays open, so that the twin is not given a buffer that already holds the results.
        try (TornadoExecutionPlan plan = Plans.resident(workload)) {
            double ours = Plans.kernelTime(plan.withProfiler(ProfilerMode.SILENT), workload, period);
            double theirs = cuda.hasNvrtc() ? twinTime(entry, workload) : Double.NaN;
            table.row(entry.id(), workload.size(), ours, theirs, ours / theirs);
            return ours / theirs;
        }
    }

    private double twinTime(EverydayEntry entry, Workload workload) {
        try (CudaTwin twin = new CudaTwin(cuda, entry, cuda.compileTwin(entry), workload)) {
            double time = Medians.over(period, () -> {
                twin.restore();
                return cuda.time(twin::launch);
            });
            twin.check();
            return time;
        }
    }
}
