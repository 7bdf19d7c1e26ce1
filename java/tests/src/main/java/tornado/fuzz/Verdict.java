package tornado.fuzz;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How one kernel did on one device, and which optimisations and schedules it had there. */
record Verdict(Kind kind, String detail, List<String> optimizations, List<String> schedules) implements Serializable {
    enum Kind {
        SAME_RESULT, SAME_FAULT, WRONG_RESULT, WRONG_FAULT, NOT_COMPILED, SERIALISED, CRASHED, HUNG
    }

    private static final Pattern OPTIMIZATIONS = Pattern.compile("\\[tornado] \\S+ is optimised with: (.*)");
    private static final Pattern NEST =
            Pattern.compile("\\[tornado] (\\S+): Nest (\\d+):\n(?:  +for .*\n)*  Schedule[^:]*: (?!none,)(.*)");

    Verdict(Kind kind, String detail) {
        this(kind, detail, List.of(), List.of());
    }

    /** {@code log} is what the runtime printed. */
    static Optional<Verdict> ifSerialised(String log, long seed) {
        return log.lines().filter(line -> line.contains("runs in order"))
                .filter(line -> line.contains(Program.className(seed) + ".java"))
                .map(line -> new Verdict(Kind.SERIALISED, line)).findFirst();
    }

    Verdict withReportsIn(String log) {
        return new Verdict(kind, detail,
                OPTIMIZATIONS.matcher(log).results().flatMap(match -> Stream.of(match.group(1).split(", "))).distinct()
                        .toList(),
                NEST.matcher(log).results().map(match -> match.group(1) + "#" + match.group(2) + ": "
                        + match.group(3).replace("the loops as they stand", "")).toList());
    }

    /** The kinds of step in its schedules, which have the form that tornado.schedule takes. */
    List<String> steps() {
        return schedules.stream().flatMap(schedule -> Stream.of(schedule.split("[:;] ")).skip(1))
                .map(step -> step.split(" ")[0]).distinct().toList();
    }

    boolean failed() {
        return kind != Kind.SAME_RESULT && kind != Kind.SAME_FAULT;
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + detail.strip()
                + (schedules.isEmpty() ? "" : "\n  with -Dtornado.schedule='" + String.join("; ", schedules) + "'");
    }
}
