package tornado.benchmarks;

import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Scale;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/** Runs benchmarks' kernels once on the default device and checks them, for use with {@code --printKernel}. */
public final class Show {
    private Show() {
    }

    /** Takes the benchmarks' names, or none for all, and perhaps a mode. */
    public static void main(String[] args) throws TornadoExecutionPlanException {
        Request request = Request.parse(args);
        request.firstMode().select();
        for (Entry entry : request.among(Catalogue.ALL)) {
            Check.checkKernel(entry.create(Scale.SIMULATOR));
            System.out.println(entry.id() + ": right");
        }
    }
}
