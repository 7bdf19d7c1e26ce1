package uk.ac.manchester.tornado.internal;

import java.util.Arrays;

import uk.ac.manchester.tornado.api.GridScheduler;
import uk.ac.manchester.tornado.api.WorkerGrid;

/** The grids of one graph's tasks. They may change at any time, so each execution passes on those that have. */
final class GraphGrids {
    private final String[] taskNames;
    private final long[][] sentGlobal;
    private final long[][] sentLocal;
    private GridScheduler scheduler;

    GraphGrids(JavaGraph graph) {
        taskNames = graph.taskNames();
        sentGlobal = new long[taskNames.length][];
        sentLocal = new long[taskNames.length][];
    }

    boolean isNamedIn(GridScheduler candidate) {
        for (String name : taskNames) {
            if (candidate.get(name) != null) {
                return true;
            }
        }
        return false;
    }

    /** Takes the scheduler, unless it is meant for other graphs and this one already has its own. */
    void offer(GridScheduler candidate) {
        if (scheduler == null || scheduler != candidate && isNamedIn(candidate)) {
            scheduler = candidate;
        }
    }

    void clear() {
        scheduler = null;
    }

    void forgetSent() {
        Arrays.fill(sentGlobal, null);
        Arrays.fill(sentLocal, null);
    }

    void send(long plan, int graph) {
        for (int task = 0; task < taskNames.length; task++) {
            WorkerGrid grid = scheduler == null ? null : scheduler.get(taskNames[task]);
            long[] global = grid == null ? null : grid.getGlobalWork();
            long[] local = grid == null ? null : grid.getLocalWork();
            if (!Arrays.equals(global, sentGlobal[task]) || !Arrays.equals(local, sentLocal[task])) {
                Natives.setGrid(plan, graph, task, global, local);
                sentGlobal[task] = global == null ? null : global.clone();
                sentLocal[task] = local == null ? null : local.clone();
            }
        }
    }
}
