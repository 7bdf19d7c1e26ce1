package tornado.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.twins.Cuda;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** The PTX backend's kernels against the same kernels through CUDA C and NVRTC. */
final class PtxTable {
    private record Row(PtxFigures ours, PtxFigures theirs) {
        double ratio(ToDoubleFunction<PtxFigures> figure) {
            return figure.applyAsDouble(ours) / figure.applyAsDouble(theirs);
        }

        boolean needsMoreMemory() {
            return ours.code().spilledBytes() > theirs.code().spilledBytes()
                    || ours.code().localBytes() > theirs.code().localBytes();
        }
    }

    private final List<Row> rows = new ArrayList<>();

    private PtxTable() {
    }

    static void print(Request request, Report report) {
        if (!MachineCode.hasAssembler()) {
            System.out.println("Not measured: ptxas is neither on the PATH nor in TORNADO_PTXAS.");
            return;
        }
        List<Entry> entries = request.among(Catalogue.ALL);
        PtxTable table = new PtxTable();
        report.attempt("the ptx table", () -> table.printRows(entries, report));
        if (entries.equals(Catalogue.ALL) && !report.hasFailures()) {
            report.judge(Target.PTX_INSTRUCTIONS, table.mean(PtxFigures::warpInstructions));
            report.judge(Target.PTX_MACHINE_CODE, table.mean(figures -> figures.code().instructions()));
            report.judge(Target.PTX_LOCAL_MEMORY, table.rows.stream().filter(Row::needsMoreMemory).count());
            report.judge(Target.PTX_COMPILATION, 100 * table.total(row -> row.ours.toPtx())
                    / table.total(row -> row.theirs.toCubin()));
        }
    }

    private double printRows(List<Entry> entries, Report report) throws IOException, TornadoExecutionPlanException {
        Map<String, PtxFigures> throughNvrtc = PtxFigures.throughNvrtc(entries);
        Cuda cuda = new Cuda();
        PtxFigures.warmUp(cuda);
        Columns table = new Columns("Benchmark|%-21s", "Warp instr.|%11.0f", "Ratio|%6.3fx", "Machine|%7.0f",
                "Ratio|%6.3fx", "Spilled|%7.0f", "NVRTC's|%7.0f", "Local|%5.0f", "NVRTC's|%7.0f", "To PTX, ms|%10.1f",
                "NVRTC's|%7.1f", "To cubin|%8.1f");
        for (Entry entry : entries) {
            report.attempt(entry.id(), () -> {
                PtxFigures ours = PtxFigures.of(cuda, entry);
                PtxFigures theirs = throughNvrtc.get(entry.id());
                Row row = new Row(ours, theirs);
                rows.add(row);
                table.row(entry.id(), ours.warpInstructions(), row.ratio(PtxFigures::warpInstructions),
                        ours.code().instructions(), row.ratio(figures -> figures.code().instructions()),
                        ours.code().spilledBytes(), theirs.code().spilledBytes(), ours.code().localBytes(),
                        theirs.code().localBytes(), ours.toPtx(), theirs.toPtx(), theirs.toCubin());
                return 0.0;
            });
        }
        table.row("Geom. mean, or total", "", mean(PtxFigures::warpInstructions), "",
                mean(figures -> figures.code().instructions()), total(row -> row.ours.code().spilledBytes()),
                total(row -> row.theirs.code().spilledBytes()), total(row -> row.ours.code().localBytes()),
                total(row -> row.theirs.code().localBytes()), total(row -> row.ours.toPtx()),
                total(row -> row.theirs.toPtx()), total(row -> row.theirs.toCubin()));
        return 0;
    }

    private double mean(ToDoubleFunction<PtxFigures> figure) {
        return Series.geometricMean(rows.stream().mapToDouble(row -> row.ratio(figure)));
    }

    private double total(ToDoubleFunction<Row> figure) {
        return rows.stream().mapToDouble(figure).sum();
    }
}
