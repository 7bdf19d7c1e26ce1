package tornado.benchmarks.spellings;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** Ways to write the same computations. A name is the computation's, an underscore, and the way's. */
public enum Spelling implements EverydayEntry {
    ;

    private final Function<Scale, Everyday> constructor;

    Spelling(Function<Scale, Everyday> constructor) {
        this.constructor = constructor;
    }

    @Override
    public Everyday create(Scale scale) {
        return constructor.apply(scale);
    }

    /** What it computes. Spellings of one computation are compared with each other. */
    public String computation() {
        return id().substring(0, id().indexOf('_'));
    }
}
