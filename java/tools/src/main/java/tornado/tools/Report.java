package tornado.tools;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Prints test results as they come, in the format that users of TornadoVM's runner parse. */
final class Report implements TestExecutionListener {
    private enum Outcome { PASS, FAILED, UNSUPPORTED }

    private final PrintStream out;
    private final boolean verbose;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();
    private TestPlan plan;
    private int classes;
    private int firstOutcomeOfClass;

    Report(PrintStream out, boolean verbose) {
        this.out = out;
        this.verbose = verbose;
    }

    /** Prints the totals, and returns whether no test failed. */
    synchronized boolean finish() {
        if (!verbose) {
            out.println("Test ran: " + counts(outcomes));
        } else if (classes > 1) {
            out.println("Tests in all " + classes + " classes: " + counts(outcomes));
        }
        failures.forEach(name -> out.println("Failed: " + name));
        return failures.isEmpty();
    }

    @Override
    public synchronized void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public synchronized void executionStarted(TestIdentifier id) {
        if (isTopLevelClass(id)) {
            classes++;
            firstOutcomeOfClass = outcomes.size();
            if (verbose) {
                out.println("Test: class " + className(id));
            }
        }
    }

    @Override
    public synchronized void executionSkipped(TestIdentifier id, String reason) {
        executionStarted(id);
        recordUnsupported(id, reason);
        endClass(id);
    }

    @Override
    public synchronized void executionFinished(TestIdentifier id, TestExecutionResult result) {
        Throwable thrown = result.getThrowable().orElse(null);
        if (result.getStatus() == Status.SUCCESSFUL) {
            if (id.isTest()) {
                record(id, Outcome.PASS, null);
            }
        } else if (result.getStatus() == Status.ABORTED || isMissingCapability(thrown)) {
            recordUnsupported(id, thrown == null ? null : thrown.getMessage());
        } else {
            // A container fails when its set-up does, and that counts as one failed test.
            record(id, Outcome.FAILED, String.valueOf(thrown));
            boolean isMethod = id.isTest() || id.getSource().orElse(null) instanceof MethodSource;
            failures.add(className(id) + (isMethod ? "#" + name(id) : ""));
            printTrace(thrown);
        }
        endClass(id);
    }

    /** TornadoDeviceFP64NotSupported and its like, the ones that test suites define among them. */
    private static boolean isMissingCapability(Throwable thrown) {
        return thrown != null && thrown.getClass().getSimpleName()
                .matches("Tornado\\w*NotSupported|UnsupportedConfigurationException");
    }

    private void recordUnsupported(TestIdentifier id, String reason) {
        if (plan.getChildren(id).isEmpty()) {
            record(id, Outcome.UNSUPPORTED, reason);
        }
        plan.getChildren(id).forEach(child -> recordUnsupported(child, reason));
    }

    private void record(TestIdentifier id, Outcome outcome, String reason) {
        outcomes.add(outcome);
        if (!verbose && outcome != Outcome.FAILED) {
            return;
        }
        if (!verbose) {
            out.println("Test: class " + className(id));
        }
        out.printf("\tRunning test: %-40s ................ [%s]%n", name(id), outcome);
        if (reason != null && !reason.isBlank()) {
            out.println("\t\t\\_[REASON] " + reason);
        }
    }

    /** Prints the frames above the test framework's own. */
    private void printTrace(Throwable thrown) {
        for (Throwable link = thrown; link != null; link = link.getCause()) {
            if (link != thrown) {
                out.println("\t\tCaused by: " + link);
            }
            Arrays.stream(link.getStackTrace())
                    .dropWhile(frame -> frame.getClassName().startsWith("org.junit."))
                    .takeWhile(frame -> !frame.getClassName().matches("(jdk.internal|java.lang).reflect.*"))
                    .filter(frame -> !frame.getClassName().startsWith("org.junit."))
                    .limit(20)
                    .forEach(frame -> out.println("\t\t\tat " + frame));
        }
    }

    private void endClass(TestIdentifier id) {
        if (verbose && isTopLevelClass(id)) {
            out.printf("Test ran: %s%n%n", counts(outcomes.subList(firstOutcomeOfClass, outcomes.size())));
        }
    }

    private boolean isTopLevelClass(TestIdentifier id) {
        return plan.getParent(id).filter(plan.getRoots()::contains).isPresent();
    }

    private String className(TestIdentifier id) {
        return switch (id.getSource().orElse(null)) {
            case ClassSource source -> source.getClassName();
            case MethodSource source -> source.getClassName();
            case null, default -> plan.getParent(id).map(this::className).orElse(id.getDisplayName());
        };
    }

    /** The method's name, followed for a parameterised or dynamic test by the name of the case. */
    private String name(TestIdentifier id) {
        TestIdentifier parent = plan.getParent(id).orElse(null);
        if (parent != null && parent.getSource().orElse(null) instanceof MethodSource) {
            return name(parent) + " " + id.getDisplayName();
        }
        return id.getSource().orElse(null) instanceof MethodSource method
                ? method.getMethodName() : id.getDisplayName();
    }

    private static String counts(List<Outcome> outcomes) {
        return outcomes.size() + ", Failed: " + outcomes.stream().filter(Outcome.FAILED::equals).count()
                + ", Unsupported: " + outcomes.stream().filter(Outcome.UNSUPPORTED::equals).count();
    }
}
