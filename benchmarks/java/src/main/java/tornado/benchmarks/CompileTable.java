package tornado.benchmarks;

import java.io.IOException;
import java.util.List;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.Cuda;
import tornado.benchmarks.twins.Nvrtc;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** The time from bytecode to CUDA C against NVRTC's time to make a cubin of that text, and what ptxas reports. */
final class CompileTable {
    private final Nvrtc nvrtc = new Cuda().nvrtc();
    private final Columns table = new Columns("Benchmark|%-15s", "To CUDA C, ms|%13.2f", "NVRTC, ms|%9.1f",
            "Share|%5.1f%%", "Registers|%9.0f", "Twin's|%6.0f", "Spilled bytes|%13.0f");
    private double ours;
    private double theirs;
    private double spills;

    private CompileTable(List<? extends Entry> entries, Report report) {
        // A process's first compilation loads classes on one side, and much of the compiler on the other.
        report.attempt("the first compilation",
                () -> Assembly.of(nvrtc, Compilation.of(Suite.smallSaxpy()).sources()).milliseconds());
        entries.forEach(entry -> report.attempt(entry.id(), () -> printRow(entry)));
        table.row("Total", ours, theirs, 100 * ours / theirs, "", "", spills);
    }

    static void print(Request request, Report report) {
        CompileTable table = new CompileTable(request.entries(), report);
        if (request.isWholeSuite() && !report.hasFailures()) {
            report.judge(Target.COMPILATION, 100 * table.ours / table.theirs);
            report.judge(Target.SPILLS, table.spills);
        }
    }

    static void printEveryday(Request request, Report report) {
        List<? extends Entry> entries = request.among(Catalogue.EVERYDAY);
        CompileTable table = new CompileTable(entries, report);
        if (entries.equals(Catalogue.EVERYDAY) && !report.hasFailures()) {
            report.judge(Target.EVERYDAY_COMPILATION, 100 * table.ours / table.theirs);
        }
    }

    private double printRow(Entry entry) throws IOException, TornadoExecutionPlanException {
        Workload workload = entry.create(Scale.SIMULATOR);
        Compilation compilation = Compilation.of(workload);
        Assembly assembly = Assembly.of(nvrtc, compilation.sources());
        ours += compilation.milliseconds();
        theirs += assembly.milliseconds();
        spills += assembly.spilledBytes();
        boolean hasTwin = !(workload instanceof Everyday everyday) || everyday.hasCudaTwin();
        table.row(entry.id(), compilation.milliseconds(), assembly.milliseconds(),
                100 * compilation.milliseconds() / assembly.milliseconds(), assembly.registers(),
                hasTwin ? Assembly.registersOfTwin(nvrtc, entry) : Double.NaN, assembly.spilledBytes());
        return compilation.milliseconds();
    }
}
