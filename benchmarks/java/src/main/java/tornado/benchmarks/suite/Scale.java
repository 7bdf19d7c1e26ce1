package tornado.benchmarks.suite;

/** Which of its sizes a workload takes. */
public enum Scale {
    /** Data several times a 60 MB cache, or at least 200 microseconds of work. */
    GPU,
    CPU,
    SIMULATOR,
    /** The size that the tests use. */
    CHECK;

    /** The one of the four that is for this scale. */
    public int pick(int gpu, int cpu, int simulator, int check) {
        return switch (this) {
            case GPU -> gpu;
            case CPU -> cpu;
            case SIMULATOR -> simulator;
            case CHECK -> check;
        };
    }

    int pick(int gpu, int cpu, int simulator) {
        return pick(gpu, cpu, simulator, simulator);
    }
}
