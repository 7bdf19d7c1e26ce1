package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static uk.ac.manchester.tornado.api.enums.DataTransferMode.EVERY_EXECUTION;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;

/** What is decided once in a process: where the library comes from, and which backends there are. */
class ProcessTest extends PlanFixture {
    @TempDir
    private Path folder;

    /** The child process. */
    static final class Main {
        public static void main(String[] args) {
            int[] cell = {20};
            TaskGraph graph = new TaskGraph("g").task("t", c -> c[0] += 22, cell).transferToHost(EVERY_EXECUTION, cell);
            new TornadoExecutionPlan(graph.snapshot()).execute();
            System.out.println("answer " + cell[0]);
        }
    }

    @Test
    void jvmsUnpackALoneJarAtOnceAndLeaveNothing() throws Exception {
        Path jar = loneJarIn(folder);
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        String[] options = {"-Djava.io.tmpdir=" + temporary, "-Dtornado.library.dir=", "-Xcheck:jni"};
        for (Process process : List.of(start(jar, options), start(jar, options))) {
            String output = outputOf(process);
            assertMentions(output, "answer 42");
            assertFalse(output.contains("WARNING in native method"), output);
        }
        try (Stream<Path> left = Files.list(temporary)) {
            assertEquals(List.of(), left.toList());
        }
    }

    @Test
    void aMissingLibraryIsNamed() throws Exception {
        assertMentions(outputOf(start(homeOf(TaskGraph.class), "-Dtornado.library.dir=" + folder)),
                "TornadoAPIException", folder.resolve("libtornado-cuda.so").toString());
    }

    @Test
    void aBackendThatIsNamedMustWork() throws Exception {
        Process process = start(homeOf(TaskGraph.class), "-Dtornado.recover.bailout=true", "-Dtornado.backends=cuda",
                "-Dtornado.cuda.driver=" + folder.resolve("absent.so"));
        assertMentions(outputOf(process), "TornadoBackendNotFound", "The backend 'cuda' was asked for");
    }

    /** A copy of the API's jar, outside its SDK. That of gpu-check leaves out the native libraries. */
    static Path loneJarIn(Path folder) throws IOException, URISyntaxException {
        Path jar = Files.copy(homeOf(TaskGraph.class), folder.resolve("lone.jar"));
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            assumeTrue(zip.stream().anyMatch(entry -> entry.getName().endsWith(".so")), "the jar has no libraries");
        }
        return jar;
    }

    static Path homeOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Starts a JVM with this one's options, and then these. */
    static Process start(Path api, String... options) throws IOException, URISyntaxException {
        return start(Main.class, api, options);
    }

    static Process start(Class<?> main, Path api, String... options) throws IOException, URISyntaxException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command = new ArrayList<>(
                List.of(java, "-XX:TieredStopAtLevel=1", "-cp", api + File.pathSeparator + homeOf(main)));
        System.getProperties().stringPropertyNames().stream().filter(name -> name.startsWith("tornado."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        command.addAll(List.of(options));
        command.add(main.getName());
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    static String outputOf(Process process) throws IOException, InterruptedException {
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        process.waitFor();
        return output;
    }
}
