package tornado.benchmarks.suite;

/** The grid and block of a CUDA twin's launch. */
public record Shape(int blocksX, int blocksY, int threadsX, int threadsY) {
    /** A row of blocks. */
    public static Shape linear(int blocks, int threads) {
        return new Shape(blocks, 1, threads, 1);
    }
}
