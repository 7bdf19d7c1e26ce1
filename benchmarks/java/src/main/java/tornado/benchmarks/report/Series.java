package tornado.benchmarks.report;

import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.stream.DoubleStream;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;

/** One ratio for each benchmark. A NaN, for one that failed, makes every summary NaN. */
public record Series(String title, Target target, LinkedHashMap<String, Double> ratios) implements Serializable {
    /** An empty series in this process's mode, whose chart marks the target's limit. */
    public Series(String title, Target target) {
        this(title + ", " + Arithmetic.current(), target, new LinkedHashMap<>());
    }

    /** Returns the ratio. */
    public double add(Entry entry, double ratio) {
        ratios.put(entry.id(), ratio);
        return ratio;
    }

    /** The geometric mean. */
    public double mean() {
        return geometricMean(values());
    }

    /** The geometric mean of any ratios. */
    public static double geometricMean(DoubleStream ratios) {
        return Math.exp(ratios.map(Math::log).average().orElse(Double.NaN));
    }

    /** The ratio that is furthest on the wrong side. */
    public double worst() {
        return (target.wantsMore() ? values().min() : values().max()).orElse(Double.NaN);
    }

    DoubleStream values() {
        return ratios.values().stream().mapToDouble(Double::doubleValue);
    }
}
