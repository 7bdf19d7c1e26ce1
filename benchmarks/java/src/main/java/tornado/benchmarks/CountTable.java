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
import tornado.benchmarks.twins.CudaTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** What the simulator counts in one execution. The counts compare two kernels; they are not times. */
final class CountTable {
    private static final List<String> LAUNCHES = List.of("cuLaunchKernel", "cuGraphLaunch");
    private static final List<String> WAITS = List.of("cuStreamSynchronize", "cuEventSynchronize", "cuCtxSynchronize");
    private static final List<String> ALLOCATIONS = List.of("cuMemAlloc", "cuMemAllocHost", "cuMemHostAlloc");

    private record Counts(double instructions, double sectors, double conflicts) {
    }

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
        Counts ours = countPlan(workload, Map.of());
        try (CudaTwin kernel = new CudaTwin(cuda, entry, cuda.compileTwin(entry), workload)) {
            Counts twin = count(kernel::launch);
            kernel.check();
            table.row(entry.id(), workload.size(), ours.instructions(), twin.instructions(),
                    instructions.add(entry, ours.instructions() / twin.instructions()), ours.sectors(), twin.sectors(),
                    sectors.add(entry, ours.sectors() / twin.sectors()), ours.conflicts(), twin.conflicts());
        }
        return ours.instructions();
    }

    private double tiledShare() throws TornadoExecutionPlanException {
        Workload workload = Suite.MATMUL.create(Scale.SIMULATOR);
        double untiled = countPlan(workload, Map.of("tornado.tiling", "false")).sectors();
        System.out.println(Columns.format("Without tiling, the matrix product takes %.0f sectors.", untiled));
        return 100 * countPlan(workload, Map.of()).sectors() / untiled;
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

    private Counts countPlan(Workload workload, Map<String, String> options) throws TornadoExecutionPlanException {
        workload.poison();
        try (TornadoExecutionPlan plan = Plans.resident(workload, options)) {
            Plans.check(plan, workload);
            return count(plan::execute);
        }
    }

    private Counts count(Runnable work) {
        cuda.resetCounters();
        work.run();
        cuda.await();
        return new Counts(cuda.counter("warp_instructions"), cuda.counter("global_sectors"),
                cuda.counter("bank_conflicts"));
    }
}
