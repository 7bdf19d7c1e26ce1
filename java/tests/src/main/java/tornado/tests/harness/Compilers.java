package tornado.tests.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.spi.ToolProvider;

import uk.ac.manchester.tornado.api.TaskGraph;

/** For tests that compile their kernels' classes as they run. */
public final class Compilers {
    private Compilers() {
    }

    /** The jar that such classes are compiled against. */
    public static String api() throws URISyntaxException {
        return Path.of(TaskGraph.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    }

    /** Runs javac, with stack enough for any nesting. */
    public static void javac(Path classes, List<String> arguments)
            throws URISyntaxException, InterruptedException, ExecutionException {
        Needs.module("jdk.compiler");
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        List<String> all = new ArrayList<>(List.of("-proc:none", "-Xlint:-options", "-cp", api(), "-d", "" + classes));
        all.addAll(arguments);
        FutureTask<Integer> status =
                new FutureTask<>(() -> javac.run(System.out, System.err, all.toArray(String[]::new)));
        new Thread(null, status, "javac", 64 << 20).start();
        assertEquals(0, status.get());
    }

    public static URLClassLoader loaderOf(Path... classPath) throws IOException {
        URL[] urls = new URL[classPath.length];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = classPath[i].toUri().toURL();
        }
        return new URLClassLoader(urls, Compilers.class.getClassLoader());
    }

    /** Calls the public static method of that name. */
    @SuppressWarnings("unchecked")
    public static <T> T call(Class<?> owner, String method, Object... arguments) throws ReflectiveOperationException {
        for (var candidate : owner.getMethods()) {
            if (candidate.getName().equals(method)) {
                return (T) candidate.invoke(null, arguments);
            }
        }
        throw new NoSuchMethodException(method);
    }
}
