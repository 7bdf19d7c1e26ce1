package tornado.benchmarks;

import java.lang.management.ManagementFactory;
import java.time.Duration;

import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.CCompiler;
import tornado.benchmarks.twins.CTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;

/** One way to do a workload on the CPU. Before each run, and untimed, its arrays get their first contents back. */
record Side(Runnable restore, Runnable work, Runnable check) {
    private static final int FEWEST_RUNS = 4;

    /** A plan that brings its results back at every execution. */
    static Side device(Workload workload, TornadoExecutionPlan plan) {
        return inJava(workload, "the kernel", plan::execute);
    }

    static Side inJava(Workload workload, String name, Runnable work) {
        workload.prepareReference();
        workload.poison();
        return new Side(workload::restore, work, () -> workload.check(name));
    }

    static Side twin(CCompiler compiler, Entry entry, Workload workload) {
        workload.prepareReference();
        CTwin twin = new CTwin(compiler, entry, workload);
        return new Side(twin::restore, twin, twin::check);
    }

    /** The median run in microseconds, by the clock, after as long a warm-up. Throws if the results are wrong. */
    double medianTime(Duration period) {
        runOnce();
        double time = Medians.over(period, () -> {
            restore.run();
            return Medians.time(work);
        });
        check.run();
        return time;
    }

    /**
     * The least processor time that a run costs this thread, in microseconds, which other processes hardly affect.
     * Throws if the results are wrong.
     */
    double leastProcessorTime(Duration budget) {
        runOnce();
        long least = Long.MAX_VALUE;
        long deadline = processorTime() + budget.toNanos();
        for (int run = 0; run < FEWEST_RUNS || processorTime() < deadline; run++) {
            restore.run();
            long start = processorTime();
            work.run();
            least = Math.min(least, processorTime() - start);
        }
        check.run();
        return least / 1e3;
    }

    private void runOnce() {
        restore.run();
        work.run();
    }

    private static long processorTime() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
