package tornado.benchmarks.spellings;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** Ways to write the same computations. A name is the computation's, an underscore, and the way's. */
public enum Spelling implements EverydayEntry {
    MATMUL_NESTED(scale -> new MatrixProducts(scale).flat(MatrixProducts::nested)),
    MATMUL_OUTER(scale -> new MatrixProducts(scale).flat(MatrixProducts::outer)),
    MATMUL_SWAPPED(scale -> new MatrixProducts(scale).flat(MatrixProducts::swapped)),
    MATMUL_IKJ(scale -> new MatrixProducts(scale).flat(MatrixProducts::ikj)),
    MATMUL_INPLACE(scale -> new MatrixProducts(scale).flat(MatrixProducts::inPlace)),
    MATMUL_DESCENDING(scale -> new MatrixProducts(scale).flat(MatrixProducts::descending)),
    MATMUL_FLATTENED(scale -> new MatrixProducts(scale).flat(MatrixProducts::flattened)),
    MATMUL_TRIANGULAR(scale -> new MatrixProducts(scale).flat(MatrixProducts::triangular), 0.5),
    MATMUL_ROWS(scale -> new MatrixProducts(scale).inRows()),
    MATMUL_GRID(scale -> new MatrixProducts(scale).onGrid()),

    GEMV_PLAIN(scale -> new MatrixVectorProducts(scale).flat(MatrixVectorProducts::plain)),
    GEMV_INPLACE(scale -> new MatrixVectorProducts(scale).flat(MatrixVectorProducts::inPlace)),
    GEMV_CURSOR(scale -> new MatrixVectorProducts(scale).flat(MatrixVectorProducts::cursor)),
    GEMV_BATCHED(scale -> new MatrixVectorProducts(scale).inBatches()),
    GEMV_GATHERED(scale -> new MatrixVectorProducts(scale).shuffled()),
    GEMV_ROWS(scale -> new MatrixVectorProducts(scale).inRows()),
    GEMV_GRID(scale -> new MatrixVectorProducts(scale).onGrid()),

    SOFTMAX_PLAIN(scale -> new Softmaxes(scale).flat(Softmaxes::plain)),
    SOFTMAX_HEADS(scale -> new Softmaxes(scale).flat(Softmaxes::overHeads)),
    SOFTMAX_CAUSAL(scale -> new Softmaxes(scale).masked(), 0.5),
    SOFTMAX_RANGES(scale -> new Softmaxes(scale).flat(Softmaxes::ranges)),
    SOFTMAX_ROWS(scale -> new Softmaxes(scale).inRows()),
    SOFTMAX_GRID(scale -> new Softmaxes(scale).onGrid()),

    CONVOLUTION_NESTED(scale -> new Convolutions(scale).flat(Convolutions::nested)),
    CONVOLUTION_OUTER(scale -> new Convolutions(scale).flat(Convolutions::outer)),
    CONVOLUTION_FLATTENED(scale -> new Convolutions(scale).flat(Convolutions::flattened)),
    CONVOLUTION_CENTRED(scale -> new Convolutions(scale).flat(Convolutions::centred)),
    CONVOLUTION_RADIUS(scale -> new Convolutions(scale).withRadius()),
    CONVOLUTION_ROWS(scale -> new Convolutions(scale).inRows()),
    CONVOLUTION_GRID(scale -> new Convolutions(scale).onGrid()),

    NBODY_PLAIN(scale -> new Attractions(scale).flat(Attractions::plain)),
    NBODY_GUARDED(scale -> new Attractions(scale).flat(Attractions::guarded)),
    NBODY_PLANAR(scale -> new Attractions(scale).flat(Attractions::planar)),
    NBODY_AXES(scale -> new Attractions(scale).flat(Attractions::axes)),
    NBODY_ROWS(scale -> new Attractions(scale).inRows()),
    NBODY_GRID(scale -> new Attractions(scale).onGrid()),

    TRANSPOSE_NESTED(scale -> new Transposes(scale).flat(Transposes::nested)),
    TRANSPOSE_SWAPPED(scale -> new Transposes(scale).flat(Transposes::swapped)),
    TRANSPOSE_OUTER(scale -> new Transposes(scale).flat(Transposes::outer)),
    TRANSPOSE_FLATTENED(scale -> new Transposes(scale).flat(Transposes::flattened)),
    TRANSPOSE_ROWS(scale -> new Transposes(scale).inRows()),
    TRANSPOSE_GRID(scale -> new Transposes(scale).onGrid());

    private final Function<Scale, Everyday> constructor;
    private final double work;

    Spelling(Function<Scale, Everyday> constructor) {
        this(constructor, 1);
    }

    Spelling(Function<Scale, Everyday> constructor, double work) {
        this.constructor = constructor;
        this.work = work;
    }

    @Override
    public Everyday create(Scale scale) {
        return constructor.apply(scale);
    }

    /** What it computes. Spellings of one computation are compared with each other. */
    public String computation() {
        return id().substring(0, id().indexOf('_'));
    }

    /** The share of the computation that it does, by which its costs are divided: a half if it keeps to a triangle. */
    public double work() {
        return work;
    }
}
