package tornado.benchmarks.suite;

/** One launch of a CUDA twin. A kernel that needs {@code step} takes it after the workload's arguments. */
public record Launch(String kernel, Shape shape, int step) {
}
