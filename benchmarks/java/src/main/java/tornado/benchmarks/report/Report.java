package tornado.benchmarks.report;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;

/** What a run found, beyond the tables that it printed on the way. */
public final class Report implements Serializable {
    private static final long serialVersionUID = 1;

    private final EnumMap<Target, Double> figures = new EnumMap<>(Target.class);
    private final ArrayList<Series> series = new ArrayList<>();
    private final ArrayList<String> failures = new ArrayList<>();

    /** Records the figure that decides a target, unless it is NaN. */
    public void judge(Target target, double figure) {
        if (!Double.isNaN(figure)) {
            figures.put(target, figure);
        }
    }

    /** Adds a panel to the chart. */
    public void plot(Series panel) {
        series.add(panel);
    }

    /** Takes a measurement. If that throws, it notes the failure and returns NaN, so that the run can go on. */
    public double attempt(String what, Callable<Double> measurement) {
        try {
            return measurement.call();
        } catch (Exception | OutOfMemoryError e) {
            fail(what + ": " + (e instanceof CompletionException ? e.getCause() : e));
            return Double.NaN;
        }
    }

    /** Notes a failure. */
    public void fail(String message) {
        System.out.println("FAILED " + message);
        failures.add(message);
    }

    /** Whether anything threw or gave wrong results. Missing a target is no failure. */
    public boolean hasFailures() {
        return !failures.isEmpty();
    }

    /** Takes over another process's findings. */
    public void add(Report other) {
        figures.putAll(other.figures);
        series.addAll(other.series);
        failures.addAll(other.failures);
    }

    /** Prints each of the targets, and whether it is met. */
    public void printVerdicts(Collection<Target> targets) {
        Columns table = new Columns("Target|%-50s", "Goal|%-16s", "Measured|%9s", "Verdict|%-12s");
        for (Target target : targets) {
            double figure = figures.getOrDefault(target, Double.NaN);
            String verdict = Double.isNaN(figure) ? "not measured" : target.isMetBy(figure) ? "met" : "MISSED";
            table.row(target.description(), target.goal(), target.format(figure), verdict);
        }
        failures.forEach(failure -> System.out.println("FAILED " + failure.lines().findFirst().orElse("")));
    }

    /** The chart, as SVG. */
    public String chart() {
        return new Chart(series).toString();
    }
}
