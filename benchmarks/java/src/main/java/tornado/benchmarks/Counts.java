package tornado.benchmarks;

import java.util.Map;

import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.Cuda;
import tornado.benchmarks.twins.CudaTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** What the simulator counts in one run. The counts compare two kernels; they are not times. */
record Counts(double instructions, double sectors, double conflicts, double launches) {
    static final int SECTOR_BYTES = 32;
    static final Counts NONE = new Counts(Double.NaN, Double.NaN, Double.NaN, Double.NaN);

    /** Those of a plan's second execution. Throws if the first gives wrong results. */
    static Counts ofPlan(Cuda cuda, Workload workload, Map<String, String> options)
            throws TornadoExecutionPlanException {
        workload.prepareReference();
        workload.poison();
        try (TornadoExecutionPlan plan = Plans.resident(workload, options)) {
            Plans.check(plan, workload);
            workload.restore();
            return of(cuda, plan::execute);
        }
    }

    /** Those of the CUDA twin. Throws if it gives wrong results. */
    static Counts ofTwin(Cuda cuda, Entry entry, Workload workload) {
        try (CudaTwin twin = new CudaTwin(cuda, entry, cuda.compileTwin(entry), workload)) {
            Counts counts = of(cuda, twin::launch);
            twin.check();
            return counts;
        }
    }

    private static Counts of(Cuda cuda, Runnable work) {
        cuda.resetCounters();
        work.run();
        cuda.await();
        return new Counts(cuda.counter("warp_instructions"), cuda.counter("global_sectors"),
                cuda.counter("bank_conflicts"), cuda.counter("cuLaunchKernel") + cuda.counter("cuGraphLaunch"));
    }
}
