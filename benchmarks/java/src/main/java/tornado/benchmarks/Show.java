package tornado.benchmarks;

import java.util.List;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.suite.Workload;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Runs benchmarks once on the default device and checks them, for use with {@code --printKernel}. */
public final class Show {
    private Show() {
    }

    /** Takes the benchmarks' names, or none for all. */
    public static void main(String[] args) throws TornadoExecutionPlanException {
        for (Suite entry : Suite.values()) {
            if (args.length == 0 || List.of(args).contains(entry.id())) {
                Workload workload = entry.create(Scale.SIMULATOR);
                try (TornadoExecutionPlan plan = workload.plan(DataTransferMode.EVERY_EXECUTION)) {
                    plan.execute();
                }
                workload.check("the kernel");
                System.out.println(entry.id() + ": right");
            }
        }
    }
}
