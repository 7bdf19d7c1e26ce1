package tornado.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import tornado.benchmarks.report.Report;

/** Prints the benchmarks' tables, and whether each target is met. */
public final class Main {
    private Main() {
    }

    /** The exit status is 1 if anything threw or gave wrong results, and 2 for a bad command line. */
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Request request = parseOrExit(args);
        Report report = new Report();
        if (request.check()) {
            Check.run(request, report);
        } else {
            for (Table table : request.tables()) {
                table.run(args, report);
                System.out.println();
            }
            report.printVerdicts(request.tables().stream().flatMap(table -> table.targets().stream()).toList());
            if (request.chart().isPresent()) {
                System.out.println("The chart is " + Files.writeString(request.chart().get(), report.chart()));
            }
        }
        System.exit(report.hasFailures() ? 1 : 0);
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
