package tornado.benchmarks;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.twins.Cublas;
import tornado.benchmarks.twins.Cuda;
import tornado.benchmarks.twins.CudaTwin;
import tornado.benchmarks.twins.DeviceArrays;
import tornado.benchmarks.twins.Nvrtc;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.ProfilerMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Kernel times on a GPU, between device events. On the simulator it only rehearses, and judges nothing. */
final class GpuTable {
    /** Enough of the heap for any workload and its reference. */
    private static final long BYTES_PER_WORKLOAD = 3L << 29;
    private static final int LAUNCH_ROUNDS = 5;

    /** What is made in parallel, before anything is timed. */
    private record Prepared(FloatWorkload workload, TornadoExecutionPlan plan, Nvrtc.Code twin) {
    }

    private final Cuda cuda = new Cuda();
    private final Request request;
    private final Report report;
    private final Scale scale = cuda.isSimulated() ? Scale.SIMULATOR : Scale.GPU;
    private final Duration period;
    private final Series ratios = new Series("GPU kernel time over the CUDA twin's", Target.GPU_MEAN);
    private final Series bandwidths = new Series("Share of a copy's bandwidth", Target.GPU_BANDWIDTH);
    private final List<String> notes = new ArrayList<>();
    private final CompletableFuture<Optional<Cublas>> cublas;

    private GpuTable(Request request, Report report) {
        this.request = request;
        this.report = report;
        period = Duration.ofMillis(cuda.isSimulated() ? 0 : request.quick() ? 30 : 300);
        cublas = cuda.isSimulated() || !request.entries().contains(Suite.MATMUL) || !comparesWithCublas()
                ? CompletableFuture.completedFuture(Optional.empty()) : CompletableFuture.supplyAsync(Cublas::find);
    }

    static void print(Request request, Report report) {
        new GpuTable(request, report).print();
    }

    private void print() {
        if (cuda.isSimulated()) {
            System.out.println("SIMULATED, at small sizes: no figure in this table says anything about a GPU.");
        }
        double copy = report.attempt("the copy", this::copyBandwidth);
        System.out.println("A device-to-device copy moves " + Columns.format("%.0f GB/s.", copy / 1e3));
        Columns table = new Columns("Benchmark|%-11s", "Size|%-13s", "Ours, us|%10.1f", "Twin, us|%10.1f",
                "Ratio|%5.2fx", "Of copy|%6.0f%%", "Twin's|%5.0f%%");
        Deque<Suite> waiting = new ArrayDeque<>(request.entries());
        while (!waiting.isEmpty()) {
            prepareSome(waiting).forEach((entry, prepared) ->
                    report.attempt(entry.id(), () -> printRow(table, entry, prepared.join(), copy)));
        }
        table.row("Geom. mean", "", "", "", ratios.mean());
        if (cuda.hasNvrtc()) {
            report.attempt("the launch", this::launchOverhead);
        } else {
            notes.add("The twins are CUDA C, and there is no NVRTC.");
        }
        notes.forEach(System.out::println);
        if (request.isWholeSuite() && cuda.hasNvrtc() && !report.hasFailures()) {
            judge(Target.GPU_MEAN, ratios.mean());
            judge(Target.GPU_WORST, ratios.worst());
            judge(Target.GPU_BANDWIDTH, bandwidths.worst());
        }
        if (!cuda.isSimulated() && cuda.hasNvrtc()) {
            report.plot(ratios);
        }
    }

    /** Takes as many as fit in memory, and waits for them, so that the host is quiet while they are timed. */
    private Map<Suite, CompletableFuture<Prepared>> prepareSome(Deque<Suite> waiting) {
        Map<Suite, CompletableFuture<Prepared>> batch = new LinkedHashMap<>();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            do {
                Suite entry = waiting.pop();
                batch.put(entry, CompletableFuture.supplyAsync(() -> prepare(entry), threads));
            } while (!waiting.isEmpty() && batch.size() < Runtime.getRuntime().maxMemory() / BYTES_PER_WORKLOAD);
        }
        cublas.join();
        return batch;
    }

    private Prepared prepare(Suite entry) {
        FloatWorkload workload = entry.create(scale);
        workload.prepareReference();
        return new Prepared(workload, Plans.resident(workload).withPreCompilation(),
                cuda.hasNvrtc() ? cuda.compileTwin(entry) : null);
    }

    private double printRow(Columns table, Suite entry, Prepared prepared, double copy)
            throws TornadoExecutionPlanException {
        FloatWorkload workload = prepared.workload();
        // The plan stays open, so that no other side is given a buffer that already holds the results.
        try (TornadoExecutionPlan plan = prepared.plan()) {
            double ours = report.attempt(entry.id(), () -> kernelTime(plan, workload));
            if (entry == Suite.CHAIN) {
                compareWithUnfused(workload, ours);
            } else if (entry == Suite.MATMUL && comparesWithCublas()) {
                compareWithCublas(workload, ours);
            }
            double twin = report.attempt(entry.id() + "'s twin", () -> twinTime(entry, prepared));
            double copyTime = entry.isMemoryBound() ? workload.bytes() / copy : Double.NaN;
            if (entry.isMemoryBound()) {
                bandwidths.add(entry, 100 * copyTime / ours);
            }
            table.row(entry.id(), workload.size(), ours, twin, ratios.add(entry, ours / twin), 100 * copyTime / ours,
                    100 * copyTime / twin);
            return ours;
        }
    }

    private double kernelTime(TornadoExecutionPlan plan, FloatWorkload workload) {
        return Plans.kernelTime(plan.withProfiler(ProfilerMode.SILENT), workload, period);
    }

    private double twinTime(Suite entry, Prepared prepared) {
        if (!cuda.hasNvrtc()) {
            return Double.NaN;
        }
        try (CudaTwin twin = new CudaTwin(cuda, entry, prepared.twin(), prepared.workload())) {
            double time = deviceTime(twin::launch);
            twin.check();
            return time;
        }
    }

    private double deviceTime(Runnable enqueue) {
        cuda.time(enqueue);
        return Medians.over(period, () -> cuda.time(enqueue));
    }

    /** In bytes read and written a microsecond. */
    private double copyBandwidth() {
        try (DeviceArrays arrays = new DeviceArrays(cuda, Suite.SAXPY.create(scale))) {
            return arrays.copy(0, 2) / deviceTime(() -> arrays.copy(0, 2));
        }
    }

    private void compareWithUnfused(FloatWorkload workload, double fused) {
        double unfused = report.attempt("the unfused chain", () -> {
            try (TornadoExecutionPlan plan = Plans.resident(workload, Map.of("tornado.fusion", "false"))) {
                return kernelTime(plan, workload);
            }
        });
        notes.add(Columns.format("The chain takes %.1f us unfused.", unfused));
        judge(Target.GPU_FUSION, unfused / fused);
    }

    /** cuBLAS always fuses, and so is no twin of a strict kernel. */
    private static boolean comparesWithCublas() {
        return Arithmetic.current() == Arithmetic.FAST;
    }

    private void compareWithCublas(FloatWorkload workload, double ours) {
        if (cublas.join().isEmpty()) {
            notes.add("There is no cuBLAS to compare the matrix product with.");
            return;
        }
        int n = workload.scalars().getFirst().intValue();
        double time = report.attempt("cuBLAS", () -> {
            try (DeviceArrays arrays = new DeviceArrays(cuda, workload)) {
                double median = deviceTime(() -> cublas.join().orElseThrow().multiply(cuda, arrays, n));
                arrays.check("cuBLAS");
                return median;
            }
        });
        notes.add(Columns.format("cuBLAS's SGEMM takes %.1f us.", time));
        judge(Target.GPU_CUBLAS, 100 * time / ours);
    }

    /** By the host's clock. The two sides take turns, since the driver's own cost drifts. */
    private double launchOverhead() throws TornadoExecutionPlanException {
        FloatWorkload workload = Suite.smallSaxpy();
        try (TornadoExecutionPlan plan = Plans.resident(workload);
                CudaTwin twin = new CudaTwin(cuda, Suite.SAXPY, cuda.compileTwin(Suite.SAXPY), workload)) {
            Runnable bareLaunch = () -> {
                twin.launch();
                cuda.await();
            };
            double[] ours = new double[LAUNCH_ROUNDS];
            double[] bare = new double[LAUNCH_ROUNDS];
            Plans.check(plan, workload);
            for (int round = 0; round < LAUNCH_ROUNDS; round++) {
                ours[round] = Medians.over(period, () -> Medians.time(plan::execute));
                bare[round] = Medians.over(period, () -> Medians.time(bareLaunch));
            }
            twin.check();
            double execute = Medians.of(Arrays.stream(ours));
            double launch = Medians.of(Arrays.stream(bare));
            notes.add(String.format(Locale.ROOT,
                    "For %s elements, execute() takes %.2f us, and a bare launch and wait %.2f us.",
                    workload.size(), execute, launch));
            judge(Target.GPU_LAUNCH, execute - launch);
            return execute;
        }
    }

    private void judge(Target target, double figure) {
        if (!cuda.isSimulated()) {
            report.judge(target, figure);
        }
    }
}
