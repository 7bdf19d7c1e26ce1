package tornado.benchmarks.report;

/** What the product should achieve. */
public enum Target {
    GPU_MEAN("GPU time over the CUDA twins', geometric mean", "%.2fx", Bound.AT_MOST, 1.05),
    GPU_WORST("GPU time over the CUDA twin's, worst", "%.2fx", Bound.AT_MOST, 1.25),
    GPU_BANDWIDTH("GPU bandwidth as a share of a copy's, worst", "%.0f%%", Bound.AT_LEAST, 85),
    GPU_CUBLAS("GPU naive matrix product, share of cuBLAS's speed", "%.0f%%", Bound.AT_LEAST, 60),
    GPU_FUSION("GPU chain, speed-up from fusion", "%.2fx", Bound.AT_LEAST, 2),
    GPU_LAUNCH("GPU execute() beyond a bare launch and wait", "%.2f us", Bound.AT_MOST, 1.5),
    MMA_TIME("MMA product's time over its CUDA twin's", "%.2fx", Bound.AT_MOST, 1.1),
    MMA_INSTRUCTIONS("MMA product's warp instructions over its twin's", "%.2fx", Bound.AT_MOST, 1.1),
    INSTRUCTIONS("Warp instructions over the twins', geometric mean", "%.3fx", Bound.AT_MOST, 1.1),
    SECTORS("Global sectors over the twins', geometric mean", "%.3fx", Bound.AT_MOST, 1),
    TILING("Matrix product's global sectors, share of untiled", "%.1f%%", Bound.AT_MOST, 12.5),
    LAUNCHES("Launches in a repeated execute()", "%.0f", Bound.AT_MOST, 1),
    WAITS("Waits in a repeated execute()", "%.0f", Bound.AT_MOST, 1),
    ALLOCATIONS("Device allocations in a repeated execute()", "%.0f", Bound.AT_MOST, 0),
    SPILLS("Bytes that ptxas spills", "%.0f", Bound.AT_MOST, 0),
    COMPILATION("Bytecode to CUDA C, share of NVRTC's time", "%.1f%%", Bound.AT_MOST, 10),
    PTX_INSTRUCTIONS("PTX: warp instructions over NVRTC's, geom. mean", "%.3fx", Bound.AT_MOST, 1.05),
    PTX_MACHINE_CODE("PTX: machine code over NVRTC's, geom. mean", "%.3fx", Bound.AT_MOST, 1.05),
    PTX_LOCAL_MEMORY("PTX: benchmarks with more spills or local memory", "%.0f", Bound.AT_MOST, 0),
    PTX_COMPILATION("PTX: time to compile, share of that through NVRTC", "%.1f%%", Bound.AT_MOST, 20),
    STREAMS_MEAN("CPU speed-up over streams, geometric mean", "%.2fx", Bound.AT_LEAST, 4),
    STREAMS_WORST("CPU speed-up over streams, worst", "%.2fx", Bound.AT_LEAST, 0.9),
    OPENMP("CPU time over the OpenMP twins', geometric mean", "%.2fx", Bound.AT_MOST, 0.95),
    OPENMP_WORST("CPU time over the OpenMP twin's, worst", "%.2fx", Bound.AT_MOST, 1.5),
    SMALL_TASK("CPU speed-up over a stream, 256 elements", "%.2fx", Bound.AT_LEAST, 1),
    OPENCL("OpenCL time over the hand-written twin's, worst", "%.2fx", Bound.AT_MOST, 1.1),
    WARM_START("First result over a direct call's, cache warm", "%.2fx", Bound.AT_MOST, 1.2),
    COLD_START("First result over a direct call's, no kernel cached", "%.2fx", Bound.AT_MOST, 2),
    EVERYDAY_GPU("Everyday: GPU time over CUDA twins', geom. mean", "%.2fx", Bound.AT_MOST, 1.1),
    EVERYDAY_SECTORS("Everyday: sectors over compulsory, geom. mean", "%.2fx", Bound.AT_MOST, 3),
    EVERYDAY_COMPILATION("Everyday: to CUDA C, share of NVRTC's time", "%.1f%%", Bound.AT_MOST, 15),
    EVERYDAY_STREAMS_MEAN("Everyday: CPU speed-up over streams, geom. mean", "%.2fx", Bound.AT_LEAST, 6),
    EVERYDAY_STREAMS_WORST("Everyday: CPU speed-up over streams, worst", "%.2fx", Bound.AT_LEAST, 1),
    EVERYDAY_OPENMP("Everyday: CPU time over OpenMP's, geom. mean", "%.2fx", Bound.AT_MOST, 0.95),
    EVERYDAY_OPENMP_WORST("Everyday: CPU time over OpenMP's, worst", "%.2fx", Bound.AT_MOST, 1.5),
    EVERYDAY_C("Everyday: CPU time over OpenMP's or Polly's, mean", "%.2fx", Bound.AT_MOST, 1),
    SPELLING_INSTRUCTIONS("Spellings: instructions over the best's, worst", "%.2fx", Bound.AT_MOST, 1.25),
    SPELLING_SECTORS("Spellings: sectors over the best's, worst", "%.2fx", Bound.AT_MOST, 1.25),
    SPELLING_TIME("Spellings: CPU time over the best's, worst", "%.2fx", Bound.AT_MOST, 1.25);

    private enum Bound { AT_MOST, AT_LEAST }

    private final String description;
    private final String format;
    private final Bound bound;
    private final double limit;

    Target(String description, String format, Bound bound, double limit) {
        this.description = description;
        this.format = format;
        this.bound = bound;
        this.limit = limit;
    }

    double limit() {
        return limit;
    }

    /** Whether a larger figure is a better one. */
    boolean wantsMore() {
        return bound == Bound.AT_LEAST;
    }

    boolean isMetBy(double value) {
        return wantsMore() ? value >= limit : value <= limit;
    }

    String goal() {
        return (wantsMore() ? "at least " : "at most ") + format(limit);
    }

    String format(double value) {
        return Columns.format(format, value);
    }

    String description() {
        return description;
    }
}
