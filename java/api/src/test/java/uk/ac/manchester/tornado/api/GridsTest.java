package uk.ac.manchester.tornado.api;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class GridsTest {
    @Test
    void groupsCoverTheGrid() {
        WorkerGrid grid = new WorkerGrid2D(100, 8);
        assertArrayEquals(new long[] {100, 8, 1}, grid.getGlobalWork());
        assertNull(grid.getLocalWork());
        grid.setLocalWork(32, 4, 1);
        assertArrayEquals(new long[] {4, 2, 1}, grid.getNumberOfWorkgroups());
        grid.setGlobalWork(32, 9, 1);
        assertArrayEquals(new long[] {1, 3, 1}, grid.getNumberOfWorkgroups());
    }

    @Test
    void refusesImpossibleSizes() {
        assertThrows(IllegalArgumentException.class, () -> new WorkerGrid1D(-1));
        Exception e = assertThrows(IllegalArgumentException.class, () -> new WorkerGrid1D(8).setLocalWork(8, 0, 1));
        assertTrue(e.getMessage().contains("local work [8, 0, 1]"), e.getMessage());
    }

    @Test
    void aSchedulerFindsGridsByGraphAndTask() {
        WorkerGrid grid = new WorkerGrid3D(1, 2, 3);
        GridScheduler scheduler = new GridScheduler("g.t", new WorkerGrid1D(1));
        scheduler.addWorkerGrid("g.t", grid);
        assertSame(grid, scheduler.get("g.t"));
        assertTrue(scheduler.contains("g", "t"));
        assertNull(scheduler.get("g.other"));
    }
}
