package tornado.tools;

import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Undoes what a test class did to the options among the system properties. Tests that were written for TornadoVM count
 * on a JVM for each class, and choose devices this way.
 */
final class PropertyGuard implements TestExecutionListener {
    private final Map<TestIdentifier, Map<Object, Object>> before = new HashMap<>();

    @Override
    public synchronized void executionStarted(TestIdentifier id) {
        if (id.isContainer() && id.getSource().orElse(null) instanceof ClassSource) {
            Map<Object, Object> options = new HashMap<>(System.getProperties());
            options.keySet().removeIf(name -> !isOption(name));
            before.put(id, options);
        }
    }

    @Override
    public synchronized void executionFinished(TestIdentifier id, TestExecutionResult result) {
        Map<Object, Object> options = before.remove(id);
        if (options != null) {
            System.getProperties().putAll(options);
            System.getProperties().keySet().removeIf(name -> isOption(name) && !options.containsKey(name));
        }
    }

    private static boolean isOption(Object name) {
        return name instanceof String text && (text.startsWith("tornado.") || text.endsWith(".device"));
    }
}
