package tornado.fuzz;

import java.io.File;
import java.io.Serializable;
import java.util.List;

/** Kernels that javac has compiled into {@code folder}, for {@link Suite#KERNELS} with a task that runs any one. */
record Batch(Suite suite, File folder, List<Entry> entries) implements Serializable {
    static final String TASK_CLASS = "Kernels";

    record Entry(long seed, boolean mayRunInOrder) implements Serializable {
    }
}
