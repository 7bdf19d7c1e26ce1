package tornado.benchmarks;

import tornado.benchmarks.report.Report;
import tornado.benchmarks.suite.Everyday;
import tornado.benchmarks.suite.EverydayEntry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.twins.Cuda;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** Checks the everyday kernels, their twins for the default device, and the spellings, against the JVM. */
final class EverydayCheck {
    private EverydayCheck() {
    }

    static void run(Request request, Report report) {
        if (Plans.backend() == TornadoVMBackendType.OPENCL) {
            return;
        }
        for (EverydayEntry entry : request.among(Catalogue.EVERYDAY)) {
            report.attempt(entry.id(), () -> {
                Everyday workload = entry.create(Scale.CHECK);
                workload.prepareReference();
                if (!Plans.isOnNvidias()) {
                    workload.runInStreams();
                    workload.check("the stream twin");
                    Check.checkCTwin(entry, workload);
                } else if (workload.hasCudaTwin()) {
                    Check.checkCudaTwin(new Cuda(), entry, workload);
                }
                Check.requireThatPoisonFails(workload);
                Check.checkKernel(workload);
                System.out.println(entry.id() + ": the kernel and its twins agree with the JVM");
                return 0.0;
            });
        }
        for (EverydayEntry entry : request.among(Catalogue.SPELLINGS)) {
            report.attempt(entry.id(), () -> {
                Check.checkKernel(entry.create(Scale.CHECK));
                System.out.println(entry.id() + ": the kernel agrees with the JVM");
                return 0.0;
            });
        }
    }
}
