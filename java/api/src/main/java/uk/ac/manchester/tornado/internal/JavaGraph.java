package uk.ac.manchester.tornado.internal;

import java.util.Arrays;
import java.util.List;

/** A finished graph. Native code reads the fields by name. */
public final class JavaGraph {
    private final byte[] encodedName;
    private final JavaTask[] tasks;
    private final Transfer[] transfers;

    JavaGraph(String name, List<JavaTask> tasks, List<Transfer> transfers) {
        encodedName = Platform.utf8(name);
        this.tasks = tasks.toArray(JavaTask[]::new);
        this.transfers = transfers.toArray(Transfer[]::new);
    }

    /** Returns {@code "graph.task"} for each task. */
    String[] taskNames() {
        return Arrays.stream(tasks).map(task -> this + "." + Upcalls.text(task.id())).toArray(String[]::new);
    }

    @Override
    public String toString() {
        return Upcalls.text(encodedName);
    }
}
