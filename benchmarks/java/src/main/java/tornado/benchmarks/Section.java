package tornado.benchmarks;

import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;

/** The part of a {@link Table} that measures one family of benchmarks, or something else if the family is empty. */
record Section(BiConsumer<Request, Report> printer, Set<Target> targets, List<? extends Entry> family,
        boolean inEveryMode) {
    static Section core(BiConsumer<Request, Report> printer, Set<Target> targets) {
        return new Section(printer, targets, Catalogue.CORE, true);
    }

    static Section everyday(BiConsumer<Request, Report> printer, Set<Target> targets) {
        return new Section(printer, targets, Catalogue.EVERYDAY, false);
    }

    static Section spellings(BiConsumer<Request, Report> printer, Set<Target> targets) {
        return new Section(printer, targets, Catalogue.SPELLINGS, false);
    }

    static Section other(BiConsumer<Request, Report> printer, Set<Target> targets) {
        return new Section(printer, targets, List.of(), false);
    }

    boolean isWanted(Request request, Arithmetic mode) {
        return (inEveryMode || mode == request.firstMode()) && (family.isEmpty() || !request.among(family).isEmpty());
    }
}
