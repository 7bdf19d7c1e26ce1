package tornado.benchmarks;

import java.util.List;
import java.util.Map;
import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.Cuda;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** The core suite's counts on the simulator, against the CUDA twins'. */
final class CountTable {
    private static final List<String> LAUNCHES = List.of("cuLaunchKernel", "cuGraphLaunch");
    private static final List<String> WAITS = List.of("cuStreamSynchronize", "cuEventSynchronize", "cuCtxSynchronize");
    private static final List<String> ALLOCATIONS = List.of("cuMemAlloc", "cuMemAllocHost", "cuMemHostAlloc");

    private final Cuda cuda = new Cuda();
    private final Report report;
    private final Series instructions = new Series("Warp instructions over the CUDA twin's", Target.INSTRUCTIONS);
    private final Series sectors = new Series("Global sectors over the CUDA twin's", Target.SECTORS);
    private final Columns table = new Columns("Benchmark|%-11s", "Size|%-11s", "Instructions|%12.0f", "Twin's|%9.0f",
            "Ratio|%5.2fx", "Sectors|%9.0f", "Twin's|%9.0f", "Ratio|%5.2fx", "Conflicts|%9.0f", "Twin's|%7.0f");

    private CountTable(Report report) {
        this.report = report;
    }

    static void print(Request request, Report report) {
        new CountTable(report).print(request);
    }

    private void print(Request request) {
        request.entries().forEach(entry -> report.attempt(entry.id(), () -> printRow(entry)));
        table.row("Geom. mean", "", "", "", instructions.mean(), "", "", sectors.mean());
        if (request.isWholeSuite() && !report.hasFailures()) {
            report.judge(Target.INSTRUCTIONS, instructions.mean());
            report.judge(Target.SECTORS, sectors.mean());
        }
        report.plot(instructions);
        report.plot(sectors);
        if (request.entries().contains(Suite.MATMUL)) {
            report.judge(Target.TILING, report.attempt("the untiled matrix product", this::tiledShare));
        }
        report.attempt("a repeated execute()", this::countDriverCalls);
    }

    private double printRow(Suite entry) throws TornadoExecutionPlanException {
        Workload workload = entry.create(Scale.SIMULATOR);
        Counts ours = Counts.ofPlan(cuda, workload, Map.of());
        Counts twin = Counts.ofTwin(cuda, entry, workload);
        table.row(entry.id(), workload.size(), ours.instructions(), twin.instructions(),
                instructions.add(entry, ours.instructions() / twin.instructions()), ours.sectors(), twin.sectors(),
                sectors.add(entry, ours.sectors() / twin.sectors()), ours.conflicts(), twin.conflicts());
        return ours.instructions();
    }

    private double tiledShare() throws TornadoExecutionPlanException {
        Workload workload = Suite.MATMUL.create(Scale.SIMULATOR);
        double untiled = Counts.ofPlan(cuda, workload, Map.of("tornado.tiling", "false")).sectors();
        System.out.println(Columns.format("Without tiling, the matrix product takes %.0f sectors.", untiled));
        return 100 * Counts.ofPlan(cuda, workload, Map.of()).sectors() / untiled;
    }

    private double countDriverCalls() throws TornadoExecutionPlanException {
        Workload workload = Suite.smallSaxpy();
        try (TornadoExecutionPlan plan = Plans.resident(workload)) {
            Plans.check(plan, workload);
            cuda.resetCounters();
            plan.execute();
            report.judge(Target.LAUNCHES, calls(LAUNCHES));
            report.judge(Target.WAITS, calls(WAITS));
            report.judge(Target.ALLOCATIONS, calls(ALLOCATIONS));
            double all = cuda.counter("driver_calls");
            System.out.println(Columns.format("A repeated execute() calls the driver %.0f times.", all));
            return all;
        }
    }

    /** A function that the simulator lacks counts as -1, and cannot have been called. */
    private long calls(List<String> functions) {
        return functions.stream().mapToLong(function -> Math.max(cuda.counter(function), 0)).sum();
    }
}
