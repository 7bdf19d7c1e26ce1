package tornado.benchmarks;

import java.util.Optional;
import java.util.ServiceLoader;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.FloatWorkload;
import tornado.benchmarks.suite.Suite;

/** Another product that runs the suite on the CPU. The tables include one that the class path offers as a service. */
public interface Peer {
    /** A benchmark that is ready to run, with its inputs resident and its results brought back each time. */
    interface Task extends Runnable {
        /** Puts the last results in the workload's outputs. */
        void storeResults();
    }

    /** The peer on the class path, if there is one. Its compiler fuses, so it takes part only with fast math. */
    static Optional<Peer> find() {
        return Arithmetic.current() == Arithmetic.FAST ? ServiceLoader.load(Peer.class).findFirst() : Optional.empty();
    }

    /** The heading of its column. */
    String name();

    /** Gives it the workload's data. */
    Task prepare(Suite entry, FloatWorkload workload);
}
