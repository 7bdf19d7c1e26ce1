package tornado.benchmarks;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import tornado.benchmarks.report.Columns;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Series;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.spellings.Spelling;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.twins.Cuda;

/** The everyday kernels' sectors against the compulsory ones, and the spellings' counts against each other. */
final class EverydayCountTable {
    private EverydayCountTable() {
    }

    static void printKernels(Request request, Report report) {
        Cuda cuda = new Cuda();
        List<EverydayEntry> entries = request.among(Catalogue.EVERYDAY);
        Series ratios = new Series("Global sectors over the compulsory ones", Target.EVERYDAY_SECTORS);
        Columns table = new Columns("Benchmark|%-15s", "Size|%-19s", "Sectors|%9.0f", "Compulsory|%10.0f",
                "Ratio|%7.2fx", "Twin's|%7.2fx", "Instructions|%12.0f", "Twin's|%9.0f", "Conflicts|%9.0f",
                "Launches|%8.0f");
        for (EverydayEntry entry : entries) {
            ratios.add(entry, report.attempt(entry.id(), () -> {
                Everyday workload = entry.create(Scale.SIMULATOR);
                Counts ours = Counts.ofPlan(cuda, workload, Map.of());
                Counts twin = workload.hasCudaTwin() ? Counts.ofTwin(cuda, entry, workload) : Counts.NONE;
                double compulsory = (double) workload.bytes() * workload.timeSteps() / Counts.SECTOR_BYTES;
                table.row(entry.id(), workload.size(), ours.sectors(), compulsory, ours.sectors() / compulsory,
                        twin.sectors() / compulsory, ours.instructions(), twin.instructions(), ours.conflicts(),
                        ours.launches());
                return ours.sectors() / compulsory;
            }));
        }
        table.row("Geom. mean", "", "", "", ratios.mean());
        report.plot(ratios);
        if (entries.equals(Catalogue.EVERYDAY)) {
            report.judge(Target.EVERYDAY_SECTORS, ratios.mean());
        }
    }

    static void printSpellings(Request request, Report report) {
        Cuda cuda = new Cuda();
        List<Spelling> spellings = request.among(Catalogue.SPELLINGS);
        Map<Spelling, Double> instructions = new HashMap<>();
        Map<Spelling, Double> sectors = new HashMap<>();
        for (Spelling spelling : spellings) {
            instructions.put(spelling, Double.NaN);
            sectors.put(spelling, report.attempt(spelling.id(), () -> {
                Counts counts = Counts.ofPlan(cuda, spelling.create(Scale.SIMULATOR), Map.of());
                instructions.put(spelling, counts.instructions());
                return counts.sectors();
            }));
        }
        SpellingTable.print(spellings, report,
                new SpellingTable.Cost("Instructions", Target.SPELLING_INSTRUCTIONS, instructions),
                new SpellingTable.Cost("Sectors", Target.SPELLING_SECTORS, sectors));
    }
}
