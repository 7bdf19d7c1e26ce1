package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.internal.NativePlan;

/** What {@link TornadoExecutionPlan#execute()} left on the devices. */
public class TornadoExecutionResult {
    private final NativePlan plan;

    TornadoExecutionResult(NativePlan plan) {
        this.plan = plan;
    }

    /** Copies arrays back as the plan's latest execution left them. An object stands for all the arrays it holds. */
    public TornadoExecutionResult transferToHost(Object... objects) {
        plan.fetch(objects);
        return this;
    }

    /** Copies part of an array back, to the same place in the host's array. */
    public TornadoExecutionResult transferToHost(DataRange dataRange) {
        dataRange.materialize();
        plan.fetch(dataRange.getArray(), dataRange.getOffset(), dataRange.getPartialSize());
        return this;
    }

    /** {@return the times and sizes that {@link TornadoExecutionPlan#withProfiler} has had collected} */
    public TornadoProfilerResult getProfilerResult() {
        return new TornadoProfilerResult(plan);
    }

    /** {@return true, as {@link TornadoExecutionPlan#execute()} waits for its work} */
    public boolean isReady() {
        return true;
    }
}
