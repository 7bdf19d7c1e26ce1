package tornado.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The outcome of running one of the SDK's programs, with assertions about it. */
record Launch(int status, String output) {
    /** Set by tornado-test, through which these tests run. */
    static final String SDK_VARIABLE = "TORNADOVM_HOME";

    static Path sdk() {
        return Path.of(System.getenv(SDK_VARIABLE));
    }

    /** The class path of the package tornado.samples. */
    static String samples() {
        try {
            return Path.of(Launch.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
        } catch (URISyntaxException e) {
            throw new AssertionError(e);
        }
    }

    static boolean hasBackend(String name) {
        return tornado("--version").output().contains("- " + name);
    }

    static Launch tornado(String... arguments) {
        return of(Map.of(), sdk().resolve("bin/tornado"), arguments);
    }

    static Launch tornadoTest(String... arguments) {
        return of(Map.of("CLASSPATH", samples()), sdk().resolve("bin/tornado-test"), arguments);
    }

    static Launch java(String... arguments) {
        return of(Map.of(), Path.of(System.getProperty("java.home"), "bin/java"), arguments);
    }

    static Launch of(Map<String, String> environment, Path program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.addFirst(program.toString());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().remove(SDK_VARIABLE);
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Launch(process.waitFor(), output);
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    Launch exits(int expected) {
        assertEquals(expected, status, output);
        return this;
    }

    Launch prints(String text) {
        return matches(Pattern.quote(text));
    }

    Launch matches(String pattern) {
        assertTrue(Pattern.compile(pattern).matcher(output).find(), "No " + pattern + " in:\n" + output);
        return this;
    }

    Launch omits(String text) {
        assertFalse(output.contains(text), "Unexpected " + text + " in:\n" + output);
        return this;
    }
}
