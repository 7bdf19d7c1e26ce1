package tornado.tests.harness;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** What a run printed, and what it threw, if anything. */
public record Outcome(String out, String err, Throwable thrown) {
    /** Runs {@code action} with the standard streams captured. */
    public static Outcome of(Runnable action) {
        PrintStream realOut = System.out;
        PrintStream realErr = System.err;
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Throwable thrown = null;
        System.setOut(new PrintStream(out, true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(err, true, StandardCharsets.UTF_8));
        try {
            action.run();
        } catch (RuntimeException | AssertionError e) {
            thrown = e;
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
        return new Outcome(out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8), thrown);
    }
}
