package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

import uk.ac.manchester.tornado.api.ImmutableTaskGraph;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** Small kernels, and plans that are closed after each test. Bail-out is off unless a test turns it on. */
abstract class PlanFixture {
    private final List<TornadoExecutionPlan> plans = new ArrayList<>();
    private final Map<String, String> oldProperties = new HashMap<>();

    static void copy(IntArray from, IntArray to) {
        for (@Parallel int i = 0; i < from.getSize(); i++) {
            to.set(i, from.get(i));
        }
    }

    static void increment(IntArray values) {
        for (@Parallel int i = 0; i < values.getSize(); i++) {
            values.set(i, values.get(i) + 1);
        }
    }

    static IntArray ints(int... values) {
        return IntArray.fromArray(values);
    }

    static void assertHolds(IntArray actual, int... expected) {
        assertArrayEquals(expected, actual.toHeapArray());
    }

    static void assertMentions(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), () -> "\"" + part + "\" is not in: " + text);
        }
    }

    static TaskGraph copying(String name, IntArray from, IntArray to) {
        return new TaskGraph(name).task("copy", PlanFixture::copy, from, to);
    }

    @BeforeEach
    void turnBailoutOff() {
        set("tornado.recover.bailout", "false");
    }

    @AfterEach
    void cleanUp() throws TornadoExecutionPlanException {
        oldProperties.forEach((name, value) -> {
            if (value == null) {
                System.clearProperty(name);
            } else {
                System.setProperty(name, value);
            }
        });
        for (TornadoExecutionPlan plan : plans) {
            plan.close();
        }
    }

    /** Sets a system property until the test ends. */
    void set(String name, String value) {
        String old = System.setProperty(name, value);
        if (!oldProperties.containsKey(name)) {
            oldProperties.put(name, old);
        }
    }

    synchronized TornadoExecutionPlan plan(TaskGraph... graphs) {
        ImmutableTaskGraph[] snapshots = Stream.of(graphs).map(TaskGraph::snapshot).toArray(ImmutableTaskGraph[]::new);
        plans.add(new TornadoExecutionPlan(snapshots));
        return plans.getLast();
    }
}
