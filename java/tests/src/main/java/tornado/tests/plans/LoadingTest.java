package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static tornado.tests.plans.ProcessTest.homeOf;
import static tornado.tests.plans.ProcessTest.loneJarIn;
import static tornado.tests.plans.ProcessTest.outputOf;
import static tornado.tests.plans.ProcessTest.start;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** The jar loads its native library wherever a Maven dependency ends up. */
class LoadingTest extends PlanFixture {
    @TempDir
    private Path folder;
    private Path jar;

    /** What each class loader has a copy of. */
    public static final class Application {
        private Application() {
        }

        static void add(int[] cells, int amount) {
            for (@Parallel int i = 0; i < cells.length; i++) {
                cells[i] += amount;
            }
        }

        public static int run(int amount) throws Exception {
            int[] cells = {100};
            TaskGraph graph = new TaskGraph("g").task("t", Application::add, cells, amount)
                    .transferToHost(DataTransferMode.EVERY_EXECUTION, cells);
            try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                plan.execute();
            }
            return cells[0];
        }
    }

    @BeforeEach
    void copyJar() throws Exception {
        jar = loneJarIn(folder);
    }

    @Test
    void severalClassLoadersEachRunKernels() throws Exception {
        set("tornado.cache.dir", folder.resolve("cache").toString());
        List<Method> copies = new ArrayList<>();
        for (Path api : List.of(jar, jar, homeOf(TaskGraph.class))) {
            URL[] path = {api.toUri().toURL(), homeOf(Application.class).toUri().toURL()};
            ClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
            assertNotSame(TaskGraph.class, loader.loadClass(TaskGraph.class.getName()));
            copies.add(loader.loadClass(Application.class.getName()).getMethod("run", int.class));
        }
        for (int round = 0; round < 2 * copies.size(); round++) {
            assertEquals(100 + round, copies.get(round % copies.size()).invoke(null, round));
        }

        // As when a server drops an application.
        copies.clear();
        System.gc();
        assertEquals(107, Application.run(7));
    }

    /** A folder below a file cannot be written to even by root. */
    @Test
    void theHomeMayBeReadOnly() throws Exception {
        Path home = Files.createFile(folder.resolve("file")).resolve("home");
        assertMentions(outputOf(start(jar, "-Duser.home=" + home, "-Dtornado.cache.dir=" + home.resolve(".cache"))),
                "answer 42", "not cached in " + home);
    }

    @Test
    void withNowhereToUnpackEachPlaceIsNamed() throws Exception {
        Path file = Files.createFile(folder.resolve("file"));
        String output = outputOf(start(jar, "-Duser.home=" + file.resolve("home"), "-Dtornado.cache.size=0",
                "-Djava.io.tmpdir=" + file.resolve("tmp")));
        assertMentions(output, "Cannot load libtornado-cuda.so", "cannot unpack it into " + file.resolve("tmp"),
                "cannot unpack it into " + file.resolve("home"));
    }

    /** The JVM gives a user who is not in /etc/passwd the home "?". */
    @Test
    void aUserWithNoHomeIsToldWhatToSet() throws Exception {
        Path file = Files.createFile(folder.resolve("file"));
        String output = outputOf(start(jar, "-Duser.home=?", "-Dtornado.cache.size=0",
                "-Djava.io.tmpdir=" + file.resolve("tmp")));
        assertMentions(output, "Cannot load libtornado-cuda.so", "set java.io.tmpdir", "tornado.library.dir");
        assertFalse(output.contains("?/"), output);
    }

    @Test
    void jvmsFillAnEmptyCacheAtOnce() throws Exception {
        List<Process> processes = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            processes.add(start(jar, "-Dtornado.cache.dir=" + folder.resolve("cache")));
        }
        for (Process process : processes) {
            String output = outputOf(process);
            assertMentions(output, "answer 42");
            assertFalse(output.contains("[tornado] warning"), output);
        }
    }

    @Test
    void anUnsupportedPlatformIsNamed() throws Exception {
        assertMentions(outputOf(start(jar, "-Dos.arch=riscv64")), "TornadoAPIException",
                "it is for Linux on amd64, and this is Linux on riscv64");
    }
}
