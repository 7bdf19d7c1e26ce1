package tornado.benchmarks.suite;

import java.util.function.Function;

/** The core benchmarks. Each has two carefully tuned twins, the resources {@code twins/<id>.cu} and {@code .c}. */
public enum Suite implements Entry {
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

    private final Function<Scale, FloatWorkload> constructor;
    private final boolean memoryBound;

    Suite(Function<Scale, FloatWorkload> constructor, boolean memoryBound) {
        this.constructor = constructor;
        this.memoryBound = memoryBound;
    }

    /** A task so small that only the cost of starting it counts. */
    public static FloatWorkload smallSaxpy() {
        return new Saxpy(256);
    }

    /** Whether a GPU spends its time on moving the data. */
    public boolean isMemoryBound() {
        return memoryBound;
    }

    @Override
    public FloatWorkload create(Scale scale) {
        return constructor.apply(scale);
    }
}
