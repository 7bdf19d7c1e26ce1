package tornado.tests;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tornado.tests.harness.Data.N;
import static tornado.tests.harness.Data.grid;
import static tornado.tests.harness.Data.ints;
import static tornado.tests.harness.Kernels.kernel;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import tornado.tests.harness.KernelRun;
import tornado.tests.harness.Needs;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task1;
import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task2;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** Kernels whose classes do not come from the class path in the usual way. */
class ClassLoadingTest {
    private static final String SOURCE = """
            import uk.ac.manchester.tornado.api.annotations.Parallel;
            import uk.ac.manchester.tornado.api.common.TornadoFunctions.Task1;

            public class Plugin {
                record Scale(int factor) {
                    int of(int x) {
                        return x * factor;
                    }
                }

                static void run(int[] data) {
                    for (@Parallel int i = 0; i < data.length; i++) {
                        data[i] = new Scale(%d).of(data[i]);
                        %s
                    }
                }

                public static Task1<int[]> task() {
                    return Plugin::run;
                }
            }
            """;

    @TempDir
    private Path folder;

    private URL[] compile(String name, String debug, int factor, String statement)
            throws IOException, URISyntaxException {
        Needs.module("jdk.compiler");
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        Path classes = Files.createDirectory(folder.resolve(name));
        Path source = Files.writeString(classes.resolve("Plugin.java"), SOURCE.formatted(factor, statement));
        String api = Path.of(Parallel.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
        assertEquals(0, javac.run(System.out, System.err, debug, "-proc:none", "-cp", api, source.toString()));
        return new URL[] {classes.toUri().toURL()};
    }

    @SuppressWarnings("unchecked")
    private static <T> T taskOf(Class<?> owner) throws ReflectiveOperationException {
        Method task = owner.getMethod("task");
        return (T) task.invoke(null);
    }

    private static KernelRun pluginIn(ClassLoader loader) throws ReflectiveOperationException {
        return kernel(ClassLoadingTest.<Task1<int[]>>taskOf(loader.loadClass("Plugin")), ints(N));
    }

    @Test
    void twoLoadersHoldDifferentClassesOfOneName() throws Exception {
        try (URLClassLoader first = new URLClassLoader(compile("a", "-g", 3, ""), getClass().getClassLoader());
                URLClassLoader second = new URLClassLoader(compile("b", "-g", 5, ""), getClass().getClassLoader())) {
            pluginIn(first).check();
            pluginIn(second).check();
        }
    }

    /** Only a loop that is known to be {@code @Parallel} draws a warning for a {@code break}. */
    @Test
    void parallelIsSeenWithoutDebugInformation() throws Exception {
        URL[] path = compile("a", "-g:none", 3, "if (data[i] > 280) break;");
        try (URLClassLoader loader = new URLClassLoader(path, getClass().getClassLoader())) {
            pluginIn(loader).inOrder("continue").check();
        }
    }

    @Test
    void parallelLoopWithoutDebugInformation() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(compile("a", "-g:none", 3, ""), getClass().getClassLoader())) {
            pluginIn(loader).check();
        }
    }

    /** Defines one class itself, and serves no class file for it. */
    private static final class SecretiveLoader extends ClassLoader {
        private final Class<?> defined;

        SecretiveLoader(Class<?> original) throws IOException {
            super(original.getClassLoader());
            try (InputStream in = getParent().getResourceAsStream(original.getName().replace('.', '/') + ".class")) {
                byte[] code = in.readAllBytes();
                defined = defineClass(original.getName(), code, 0, code.length);
            }
        }

        @Override
        public URL getResource(String name) {
            return null;
        }
    }

    public static final class WithContext {
        public static Task2<KernelContext, int[]> task() {
            return (context, data) -> data[context.globalIdx] = context.localIdx;
        }
    }

    public static final class WithLoop {
        public static Task1<int[]> task() {
            return data -> {
                for (@Parallel int i = 0; i < data.length; i++) {
                    if (data[i] > 90) {
                        break;
                    }
                    data[i] = i;
                }
            };
        }
    }

    @Test
    void kernelContextNeedsNoClassFile() throws Exception {
        Task2<KernelContext, int[]> task = taskOf(new SecretiveLoader(WithContext.class).defined);
        int[] out = new int[64];
        kernel(task, new KernelContext(), out).on(grid(64, 16)).expecting(() -> Arrays.setAll(out, i -> i % 16))
                .check();
    }

    @Test
    void parallelIsSeenInAClassWithoutAFile() throws Exception {
        TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice();
        Task1<int[]> task = taskOf(new SecretiveLoader(WithLoop.class).defined);
        kernel(task, ints(N)).inOrder("continue").check();
    }

    @Test
    void codeIsWhatWasLoadedAndNotWhatIsOnDisk() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(compile("a", "-g", 3, ""), getClass().getClassLoader())) {
            KernelRun run = pluginIn(loader);
            loader.loadClass("Plugin$Scale");
            compile("b", "-g", 5, "data[i]++;");
            Files.copy(folder.resolve("b/Plugin.class"), folder.resolve("a/Plugin.class"), REPLACE_EXISTING);
            Files.writeString(folder.resolve("a/Plugin$Scale.class"), "half written");
            run.check();
        }
    }

    private static void negate(int[] data) {
        for (@Parallel int i = 0; i < data.length; i++) {
            data[i] = -data[i];
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void taskFromLambdaMetafactory() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType type = MethodType.methodType(void.class, int[].class);
        Object task = LambdaMetafactory.metafactory(lookup, "apply", MethodType.methodType(Task1.class), type.erase(),
                lookup.findStatic(ClassLoadingTest.class, "negate", type), type).getTarget().invoke();
        kernel((Task1<int[]>) task, ints(N)).check();
    }

    @Test
    void taskThatIsAnOrdinaryClass() {
        kernel(new Task1<int[]>() {
            @Override
            public void apply(int[] data) {
                negate(data);
            }
        }, ints(N)).check();
    }
}
