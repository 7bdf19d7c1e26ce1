package tornado.fuzz;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How one kernel did on one device, and which optimisations applied to it there. */
record Verdict(Kind kind, String detail, List<String> optimizations) implements Serializable {
    enum Kind {
        SAME_RESULT, SAME_FAULT, WRONG_RESULT, WRONG_FAULT, NOT_COMPILED, SERIALISED, CRASHED, HUNG
    }

    private static final Pattern OPTIMIZATIONS = Pattern.compile("\\[tornado] \\S+ is optimised with: (.*)");

    Verdict(Kind kind, String detail) {
        this(kind, detail, List.of());
    }

    /** {@code log} is what the runtime printed. */
    static Optional<Verdict> ifSerialised(String log, long seed) {
        return log.lines().filter(line -> line.contains("runs in order"))
                .filter(line -> line.contains(Program.className(seed) + ".java"))
                .map(line -> new Verdict(Kind.SERIALISED, line)).findFirst();
    }

    Verdict withOptimizationsIn(String log) {
        return new Verdict(kind, detail, OPTIMIZATIONS.matcher(log).results()
                .flatMap(match -> Stream.of(match.group(1).split(", "))).distinct().toList());
    }

    boolean failed() {
        return kind != Kind.SAME_RESULT && kind != Kind.SAME_FAULT;
    }

    @Override
    public String toString() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ": " + detail.strip();
    }
}
