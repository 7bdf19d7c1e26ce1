package tornado.benchmarks.suite;

/** Which of its three sizes a workload takes. */
public enum Scale {
    /** Data several times a 60 MB cache, or at least 200 microseconds of work. */
    GPU,
    CPU,
    /** Also the size that the tests use. */
    SIMULATOR;

    int pick(int gpu, int cpu, int simulator) {
        return switch (this) {
            case GPU -> gpu;
            case CPU -> cpu;
            case SIMULATOR -> simulator;
        };
    }
}
