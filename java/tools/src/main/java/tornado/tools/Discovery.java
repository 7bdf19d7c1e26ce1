package tornado.tools;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClasspathRoots;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;
import static org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder.request;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Finds the tests that a command line asks for. Finding none is an error. */
final class Discovery {
    private Discovery() {
    }

    /** The tests of {@code Class}, {@code Class#method} or a package. */
    static TestPlan named(Launcher launcher, String name) {
        String[] parts = name.split("#", 2);
        if (parts[0].isBlank()) {
            throw new IllegalArgumentException("'" + name + "' names no class; write CLASS or CLASS#METHOD");
        }
        boolean isClass = ClassLoader.getSystemResource(parts[0].replace('.', '/') + ".class") != null;
        LauncherDiscoveryRequestBuilder request =
                request().selectors(isClass ? selectClass(parts[0]) : selectPackage(parts[0]));
        if (parts.length == 2) {
            request.filters(methodsNamed(parts[1]));
        }
        return discover(launcher, request, "no test matches '" + name + "'"
                + (isClass ? "" : "; is it on the class path, given by -cp or CLASSPATH?"));
    }

    /** All tests in the folders and jars of a class path. */
    static TestPlan onPath(Launcher launcher, String classPath) {
        Set<Path> roots = new TreeSet<>();
        for (String entry : classPath.split(File.pathSeparator)) {
            File file = new File(entry).getAbsoluteFile();
            File[] matches = file.getName().equals("*")
                    ? file.getParentFile().listFiles((folder, name) -> name.endsWith(".jar"))
                    : new File[] {file};
            if (matches != null) {
                Arrays.stream(matches).map(File::toPath).forEach(roots::add);
            }
        }
        return discover(launcher, request().selectors(selectClasspathRoots(roots)), "no test is in " + classPath);
    }

    // JUnit's method selector would need the parameter types of a parameterised test.
    private static PostDiscoveryFilter methodsNamed(String name) {
        // A JUnit 4 test has no method for its source if the name is overloaded, as it often is with its kernel's.
        return test -> FilterResult.includedIf(name.equals(test.getSource().orElse(null) instanceof MethodSource method
                ? method.getMethodName() : test.getDisplayName()));
    }

    private static TestPlan discover(Launcher launcher, LauncherDiscoveryRequestBuilder request, String ifNone) {
        TestPlan plan = launcher.discover(request.build());
        if (!plan.containsTests()) {
            throw new IllegalArgumentException(ifNone);
        }
        return plan;
    }
}
