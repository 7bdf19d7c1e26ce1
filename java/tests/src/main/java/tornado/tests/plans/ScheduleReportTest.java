package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.util.List;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import tornado.tests.harness.Outcome;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.types.arrays.IntArray;

/** The report is of the kernels that run. */
class ScheduleReportTest extends PlanFixture {
    private final IntArray values = ints(1, 2, 3, 4);
    private int count = 4;

    @BeforeEach
    void report() {
        set("tornado.print.schedule", "true");
        set("tornado.print.optimizations", "true");
    }

    private List<String> nestsOfTwoIncrements() {
        Outcome outcome = Outcome.of(plan(new TaskGraph("g").task("first", PlanFixture::increment, values)
                .task("second", PlanFixture::increment, values).transferToHost(EVERY_EXECUTION, values))::execute);
        assertHolds(values, 3, 4, 5, 6);
        return outcome.err().lines().filter(line -> line.contains("Nest") || line.contains("(given)")).sorted()
                .toList();
    }

    @Test
    void fusedTasksHaveOneNest() {
        assertEquals(List.of("[tornado] g.first: Nest 0:"), nestsOfTwoIncrements());
    }

    @Test
    void aTaskWithAGivenScheduleIsNotFused() {
        set("tornado.schedule", "g.second: split i ii 3 guard");
        assertEquals(List.of("  Schedule (given): split i ii 3 guard", "[tornado] g.first: Nest 0:",
                "[tornado] g.second: Nest 0:"), nestsOfTwoIncrements());
    }

    @Test
    void aGeneralVersionClaimsNothingOfTheOptimisedOne() {
        TornadoExecutionPlan plan = plan(new TaskGraph("g").task("t", () -> {
            for (@Parallel int i = 0; i < count; i++) {
                values.set(i, i);
            }
        }));
        assertMentions(Outcome.of(plan::execute).err(), "checks on the host", "g.t: Nest 0:");
        count = 5;
        Outcome later = Outcome.of(plan::execute);
        assertInstanceOf(IndexOutOfBoundsException.class, later.thrown());
        assertMentions(later.err(), "g.t runs a general version");
        assertFalse(later.err().contains("checks on the host") || later.err().contains("Nest"), later.err());
    }
}
