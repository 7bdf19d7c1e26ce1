package tornado.benchmarks.spellings;

import tornado.benchmarks.suite.Everyday;
import uk.ac.manchester.tornado.api.WorkerGrid;
import uk.ac.manchester.tornado.api.WorkerGrid1D;
import uk.ac.manchester.tornado.api.WorkerGrid2D;
import uk.ac.manchester.tornado.api.types.arrays.FloatArray;

/** One computation's sizes and data. Each subclass has a method for each layout of the data, which takes a kernel. */
abstract class Spelled extends Everyday {
    /** The name of the one task. */
    static final String TASK = "spelling";

    /** Gives the task a line of groups that covers {@code count} iterations. */
    final Spelled withLinearGrid(int count) {
        WorkerGrid grid = new WorkerGrid1D(roundUp(count, 128));
        grid.setLocalWork(128, 1, 1);
        grid(TASK, grid);
        return this;
    }

    /** Gives the task square groups that cover {@code side} x {@code side} iterations. */
    final Spelled withSquareGrid(int side) {
        WorkerGrid grid = new WorkerGrid2D(roundUp(side, 16), roundUp(side, 16));
        grid.setLocalWork(16, 16, 1);
        grid(TASK, grid);
        return this;
    }

    /** An input of uniformly random values. */
    final FloatArray randomInput(int length) {
        return input(FloatArray.fromArray(floats(length, -1, 1)));
    }

    private static int roundUp(int count, int group) {
        return Math.ceilDiv(count, group) * group;
    }
}
