package uk.ac.manchester.tornado.api;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Says which {@link WorkerGrid} runs each task. A task's name here is {@code "graph.task"}. */
public class GridScheduler {
    private final Map<String, WorkerGrid> grids = new ConcurrentHashMap<>();

    /** Creates a scheduler with no grids. */
    public GridScheduler() {
    }

    /** Creates a scheduler with the grid of one task. */
    public GridScheduler(String taskName, WorkerGrid grid) {
        put(taskName, grid);
    }

    /** Sets the grid of a task, in place of any earlier one. */
    public void addWorkerGrid(String taskName, WorkerGrid grid) {
        put(taskName, grid);
    }

    /** {@return the grid of the task, or null if it has none} */
    public WorkerGrid get(String taskName) {
        return grids.get(taskName);
    }

    /** {@return whether that task of that graph has a grid} */
    public boolean contains(String graphName, String taskId) {
        return grids.containsKey(graphName + "." + taskId);
    }

    /** {@return the names of the tasks that have a grid} */
    public Set<String> keySet() {
        return grids.keySet();
    }

    @Override
    public String toString() {
        return grids.keySet().stream().sorted().map(this::describe).collect(Collectors.joining(", "));
    }

    private void put(String taskName, WorkerGrid grid) {
        grids.put(Objects.requireNonNull(taskName, "taskName"), Objects.requireNonNull(grid, "grid"));
    }

    private String describe(String taskName) {
        WorkerGrid grid = grids.get(taskName);
        return taskName + "::GlobalWorkGroup=" + Arrays.toString(grid.getGlobalWork())
                + "::LocalWorkGroup=" + Arrays.toString(grid.getLocalWork());
    }
}
