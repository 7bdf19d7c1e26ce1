package tornado.benchmarks;

import java.util.Optional;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.suite.Workload;
import tornado.benchmarks.twins.CCompiler;
import tornado.benchmarks.twins.CTwin;
import tornado.benchmarks.twins.Cuda;
import tornado.benchmarks.twins.CudaTwin;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Checks each kernel, and its native twin for the default device, at small sizes. Nothing is timed. */
final class Check {
    private Check() {
    }

    static void run(Arithmetic mode, Request request, Report report) {
        System.out.println("== With " + mode);
        mode.select();
        if (mode == request.firstMode()) {
            EverydayCheck.run(request, report);
        }
        if (Plans.backend() == TornadoVMBackendType.OPENCL) {
            OpenClTable.check(request, report);
            return;
        }
        Optional<Cuda> cuda = Plans.isOnNvidias() ? Optional.of(new Cuda()) : Optional.empty();
        for (Suite entry : request.entries()) {
            report.attempt(entry.id(), () -> {
                FloatWorkload workload = entry.create(Scale.SIMULATOR);
                checkKernel(workload);
                cuda.ifPresentOrElse(gpu -> checkCudaTwin(gpu, entry, workload), () -> checkCTwin(entry, workload));
                Peer.find().ifPresent(peer -> checkPeer(peer, entry, workload));
                requireThatPoisonFails(workload);
                System.out.println(entry.id() + ": the kernel and its twins agree");
                return 0.0;
            });
        }
        if (request.isWholeSuite() && cuda.isEmpty()) {
            report.attempt("the demo", () -> {
                Warp demo = new Warp();
                demo.setUp();
                demo.tearDown();
                System.out.println("the demo: the kernel and its twin agree");
                return 0.0;
            });
        }
    }

    static void checkKernel(Workload workload) throws TornadoExecutionPlanException {
        workload.prepareReference();
        try (TornadoExecutionPlan plan = workload.plan(DataTransferMode.EVERY_EXECUTION)) {
            plan.execute();
        }
        workload.check("the kernel");
    }

    /** The other checks mean nothing if a side that did no work would pass them. */
    static void requireThatPoisonFails(Workload workload) {
        workload.poison();
        try {
            workload.check("nothing");
        } catch (IllegalStateException expected) {
            return;
        }
        throw new IllegalStateException("poisoned results pass the check");
    }

    static void checkCudaTwin(Cuda cuda, Entry entry, Workload workload) {
        try (CudaTwin twin = new CudaTwin(cuda, entry, cuda.compileTwin(entry), workload)) {
            twin.launch();
            twin.check();
        }
    }

    static void checkCTwin(Entry entry, Workload workload) {
        CTwin twin = new CTwin(CCompiler.OPENMP, entry, workload);
        twin.run();
        twin.check();
    }

    private static void checkPeer(Peer peer, Suite entry, FloatWorkload workload) {
        workload.poison();
        Peer.Task task = peer.prepare(entry, workload);
        task.run();
        task.storeResults();
        workload.check(peer.name());
    }
}
