package uk.ac.manchester.tornado.api;

import uk.ac.manchester.tornado.api.profiler.ProfilerInterface;
import uk.ac.manchester.tornado.internal.NativePlan;
import uk.ac.manchester.tornado.internal.ProfileFigure;

/**
 * The latest profiled execution of a plan's selected graphs. This is a view: read it before the plan executes again. It
 * can still be read when the plan is closed.
 */
public class TornadoProfilerResult implements ProfilerInterface {
    private final NativePlan plan;

    TornadoProfilerResult(NativePlan plan) {
        this.plan = plan;
    }

    @Override
    public long getTotalTime() {
        return plan.profile(ProfileFigure.TOTAL_TIME);
    }

    @Override
    public long getCompileTime() {
        return getTornadoCompilerTime() + getDriverInstallTime();
    }

    @Override
    public long getTornadoCompilerTime() {
        return plan.profile(ProfileFigure.COMPILER_TIME);
    }

    @Override
    public long getDriverInstallTime() {
        return plan.profile(ProfileFigure.DRIVER_TIME);
    }

    @Override
    public long getDataTransfersTime() {
        return getDeviceWriteTime() + getDeviceReadTime();
    }

    @Override
    public long getDeviceWriteTime() {
        return plan.profile(ProfileFigure.UPLOAD_TIME);
    }

    @Override
    public long getDeviceReadTime() {
        return plan.profile(ProfileFigure.DOWNLOAD_TIME);
    }

    @Override
    public long getDataTransferDispatchTime() {
        return plan.profile(ProfileFigure.TRANSFER_DISPATCH_TIME);
    }

    @Override
    public long getKernelDispatchTime() {
        return plan.profile(ProfileFigure.KERNEL_DISPATCH_TIME);
    }

    @Override
    public long getDeviceKernelTime() {
        return plan.profile(ProfileFigure.KERNEL_TIME);
    }

    @Override
    public long getTotalBytesCopyIn() {
        return plan.profile(ProfileFigure.UPLOADED_BYTES);
    }

    @Override
    public long getTotalBytesCopyOut() {
        return plan.profile(ProfileFigure.DOWNLOADED_BYTES);
    }

    @Override
    public long getTotalBytesTransferred() {
        return getTotalBytesCopyIn() + getTotalBytesCopyOut();
    }

    @Override
    public long getTotalDeviceMemoryUsage() {
        return plan.profile(ProfileFigure.DEVICE_BYTES);
    }

    @Override
    public String getProfileLog() {
        return plan.profileLog(false);
    }

    /** Prints the JSON of each selected graph's latest execution to {@code System.out}. */
    public void dumpProfiles() {
        System.out.print(plan.profileLog(true));
    }

    /** {@return the calls that have set the plan up} */
    public String getTraceExecutionPlan() {
        return plan.trace();
    }
}
