package tornado.benchmarks.applications;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** Kernels of the kinds that applications have. */
public enum Application implements EverydayEntry {
    ;

    private final Function<Scale, Everyday> constructor;

    Application(Function<Scale, Everyday> constructor) {
        this.constructor = constructor;
    }

    @Override
    public Everyday create(Scale scale) {
        return constructor.apply(scale);
    }

    @Override
    public String twin() {
        return "applications/" + id();
    }
}
