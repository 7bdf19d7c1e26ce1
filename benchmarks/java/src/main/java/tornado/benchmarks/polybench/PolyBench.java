package tornado.benchmarks.polybench;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** The 30 algorithms of PolyBench, written from their mathematics. */
public enum PolyBench implements EverydayEntry {
    GEMM(Gemm::new);

    private final Function<Scale, Everyday> constructor;

    PolyBench(Function<Scale, Everyday> constructor) {
        this.constructor = constructor;
    }

    @Override
    public Everyday create(Scale scale) {
        return constructor.apply(scale);
    }

    @Override
    public String twin() {
        return "polybench/" + id();
    }
}
