package tornado.benchmarks.suite;

import java.util.Locale;
import java.util.function.Function;

/** The benchmarks. Each is a {@link Workload}, with two twins in the resources {@code twins/<id>.cu} and {@code .c}. */
public enum Suite {
    SAXPY(Saxpy::new, true),
    CHAIN(Chain::new, true),
    SUM(Sum::new, true),
    DOT(Dot::new, true),
    OPTIONS(OptionPricing::new, false),
    NBODY(NBody::new, false),
    MANDELBROT(Mandelbrot::new, false),
    CONVOLUTION(Convolution::new, false),
    STENCIL(Stencil::new, true),
    TRANSPOSE(Transpose::new, true),
    DFT(Dft::new, false),
    SPMV(SparseMatrixVector::new, true),
    GEMV(MatrixVector::new, true),
    MATMUL(MatrixProduct::new, false),
    TILED(TiledMatrixProduct::new, false),
    SOFTMAX(Softmax::new, true),
    RMSNORM(RmsNorm::new, true);

    private final Function<Scale, Workload> constructor;
    private final boolean memoryBound;

    Suite(Function<Scale, Workload> constructor, boolean memoryBound) {
        this.constructor = constructor;
        this.memoryBound = memoryBound;
    }

    /** A task so small that only the cost of starting it counts. */
    public static Workload smallSaxpy() {
        return new Saxpy(256);
    }

    /** The name on the command line, in the tables and of the twins. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether a GPU spends its time on moving the data. */
    public boolean isMemoryBound() {
        return memoryBound;
    }

    /** Makes the data. */
    public Workload create(Scale scale) {
        return constructor.apply(scale);
    }
}
