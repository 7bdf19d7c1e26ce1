package tornado.benchmarks.applications;

import java.util.function.Function;

import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;

/** Kernels of the kinds that applications have. */
public enum Application implements EverydayEntry {
    // Simulations and data mining, of the kinds that Rodinia has
    KMEANS(KMeans::new),
    HOTSPOT(Hotspot::new),
    PATHFINDER(Pathfinder::new),
    SRAD(Srad::new),
    BFS(BreadthFirst::new),
    DISTANCES(Distances::new),
    KNN(NearestNeighbours::new),
    BACKPROP(BackPropagation::new),
    PARTICLES(Particles::new),

    // Images
    GREY(GreyScale::new),
    SOBEL(Sobel::new),
    BLUR(BoxBlur::new),
    RESIZE(Resize::new),
    HISTOGRAM(Histogram::new),
    LIFE(Life::new),

    // Analytics
    GROUPBY(GroupBy::new),
    FILTER(FilteredSum::new),
    VARIATION(TotalVariation::new),
    COLUMNS(ColumnStatistics::new),
    HUBER(HuberLoss::new),

    // Inference
    Q8(Q8Rows::new),
    Q4(Q4Rows::new),
    F16(HalfRows::new),
    INT8(Int8Product::new),
    CONV(ConvolutionLayer::new),
    POOL(MaxPooling::new),
    LAYERNORM(LayerNorm::new),
    ATTENTION(CausalAttention::new),
    TREE(TreeReduction::new),

    // Monte Carlo
    PI(MonteCarloPi::new),
    ASIAN(AsianOption::new);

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
