package tornado.fuzz;

import java.io.File;
import java.io.Serializable;
import java.util.List;

/**
 * Kernels that javac has compiled, for {@link Suite#KERNELS} with a task that runs any one. The two folders differ only
 * if a bug is planted.
 */
record Batch(Suite suite, File forJvm, File forDevice, List<Entry> entries) implements Serializable {
    static final String TASK_CLASS = "Kernels";

    record Entry(long seed, boolean mayRunInOrder) implements Serializable {
    }
}
