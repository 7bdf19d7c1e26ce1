package tornado.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Arithmetic;

/** Prints the benchmarks' tables, and whether each target is met. */
public final class Main {
    private Main() {
    }

    /** The exit status is 1 if anything threw or gave wrong results, and 2 for a bad command line. */
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Request request = parseOrExit(args);
        Report report = new Report();
        if (request.check()) {
            request.modes().forEach(mode -> Check.run(mode, request, report));
        } else {
            for (Arithmetic mode : request.modes()) {
                report.add(measure(request, mode, args));
            }
            if (request.chart().isPresent()) {
                System.out.println("The chart is " + Files.writeString(request.chart().get(), report.chart()));
            }
        }
        System.exit(report.hasFailures() ? 1 : 0);
    }

    private static Report measure(Request request, Arithmetic mode, String[] args)
            throws IOException, ClassNotFoundException {
        Report report = new Report();
        List<Table> tables = request.tables().stream()
                .filter(table -> !table.sections(request, mode).isEmpty()).toList();
        for (Table table : tables) {
            table.run(mode, args, report);
            System.out.println();
        }
        if (!tables.isEmpty()) {
            System.out.println("== The targets, with " + mode);
            report.printVerdicts(tables.stream().flatMap(table -> table.sections(request, mode).stream())
                    .flatMap(section -> section.targets().stream())
                    .filter(target -> target != Target.GPU_CUBLAS || mode == Arithmetic.FAST).toList());
            System.out.println();
        }
        return report;
    }

    private static Request parseOrExit(String[] args) {
        try {
            return Request.parse(args);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n\n" + Request.USAGE);
            System.exit(2);
            throw e;
        }
    }
}
