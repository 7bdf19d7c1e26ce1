package tornado.fuzz;

import java.util.Locale;
import java.util.function.LongFunction;

/** A family of generated programs, with one for each seed. */
enum Suite {
    KERNELS(Generator::generate), LOOPS(LoopShapes::generate), NESTS(NestSpellings::generate),
    GRAPHS(TaskChains::generate);

    private final LongFunction<Program> generator;

    Suite(LongFunction<Program> generator) {
        this.generator = generator;
    }

    Program generate(long seed) {
        return generator.apply(seed);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
