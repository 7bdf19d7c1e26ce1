package tornado.tests.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;

/** What one process leaves in the cache for the next. They run a lone jar, whose library is cached too. */
class CacheTest extends PlanFixture {
    @TempDir
    private Path folder;
    private Path jar;
    private Path cache;

    @BeforeEach
    void copyJar() throws Exception {
        jar = ProcessTest.loneJarIn(folder);
        cache = folder.resolve("cache");
    }

    @Test
    void llvmIsUnpackedOnlyWhenTheCpuDeviceLacksAKernel() throws Exception {
        run();
        assertEquals(isCpuDevice() ? 1 : 0, copiesOfLlvm().size());
        assumeTrue(isCpuDevice());
        Files.delete(copiesOfLlvm().getFirst());
        run();
        assertEquals(List.of(), copiesOfLlvm());
        run("-Dtornado.cpu.arch=x86-64-v2");
        assertEquals(1, copiesOfLlvm().size());
    }

    /** The source is the cache's key. */
    @Test
    void identicalKernelsOfDifferentGraphsHaveOneSource() throws IOException {
        assumeTrue(isCpuDevice());
        Path sources = folder.resolve("sources");
        set("tornado.print.kernel.dir", sources.toString());
        plan(IntStream.range(0, 6).mapToObj(i -> copying("g" + i, ints(i), ints(0))).toArray(TaskGraph[]::new))
                .execute();
        Set<String> texts = new HashSet<>();
        for (Path file : filesIn(sources)) {
            texts.add(Files.readString(file));
        }
        assertEquals(1, texts.size());
    }

    @Test
    void withoutLlvmTheJvmRunsTheTaskAndEachPlaceIsNamed() throws Exception {
        assumeTrue(isCpuDevice());
        Path shadow = folder.resolve("shadow");
        Path resources = shadow.resolve("uk/ac/manchester/tornado/internal/linux-x86_64");
        Files.writeString(Files.createDirectories(resources).resolve("libtornado-llvm.zip"), "not a zip file");
        assertMentions(run("-Xbootclasspath/a:" + shadow, "-Dtornado.recover.bailout=true"), "warning",
                "/libtornado-llvm.so: cannot open", "libtornado-llvm.zip is damaged");
    }

    @Test
    void damagedFilesAreMadeAgain() throws Exception {
        run();
        List<Path> files = filesIn(cache);
        assertMentions(files.toString(), "libtornado-cuda.so", ".kernel");
        for (Path file : files) {
            Files.write(file, new byte[(int) Files.size(file)]);
        }
        run();
        for (Path file : files) {
            assertTrue(Files.readAllBytes(file)[0] != 0, file::toString);
        }
    }

    @Test
    void aSizeOfZeroLeavesNothingBehind() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        run("-Dtornado.cache.size=0", "-Djava.io.tmpdir=" + temporary);
        assertFalse(Files.exists(cache));
        assertEquals(List.of(), filesIn(temporary));
    }

    @Test
    void aFolderThatOthersCanWriteToIsNotUsed() throws Exception {
        Files.setPosixFilePermissions(Files.createDirectory(cache), PosixFilePermissions.fromString("rwxrwxrwx"));
        assertMentions(run(), "not cached in " + cache);
        assertEquals(List.of(), filesIn(cache));
    }

    @Test
    void aLibraryThatOthersCanWriteToIsUnpackedAgain() throws Exception {
        run();
        Path library = filesIn(cache).stream().filter(file -> file.endsWith("libtornado-cuda.so")).findAny()
                .orElseThrow();
        Files.setPosixFilePermissions(library, PosixFilePermissions.fromString("rw-rw-rw-"));
        run();
        assertEquals(PosixFilePermissions.fromString("rw-------"), Files.getPosixFilePermissions(library));
    }

    @Test
    void theLibraryStaysOutOfFoldersThatOthersCanRename() throws Exception {
        Path open = Files.setPosixFilePermissions(Files.createDirectory(folder.resolve("open")),
                PosixFilePermissions.fromString("rwxrwxrwx"));
        cache = open.resolve("cache");
        Path home = folder.resolve("home");
        assertFalse(run("-Djava.io.tmpdir=" + open, "-Duser.home=" + home).contains("warning"));
        assertTrue(Files.exists(home.resolve(".cache/tornado-cuda")));
        assertFalse(filesIn(open).toString().contains("libtornado-cuda.so"));
        assertMentions(run("-Djava.io.tmpdir=" + open, "-Duser.home=" + open), "Other users could rename");
    }

    @Test
    void aTasksNameCannotChooseWhereItsSourceIsSaved() throws IOException {
        Path sources = folder.resolve("a/sources");
        set("tornado.print.kernel.dir", sources.toString());
        plan(copying("../../" + "x".repeat(300) + "\0\n", ints(1), ints(0))).execute();
        assertEquals(List.of(sources),
                filesIn(folder).stream().filter(file -> !file.equals(jar)).map(Path::getParent).distinct().toList());
    }

    private static boolean isCpuDevice() {
        return TornadoExecutionPlan.DEFAULT_DEVICE.getTornadoVMBackend() == TornadoVMBackendType.JAVA;
    }

    private List<Path> copiesOfLlvm() throws IOException {
        return filesIn(cache).stream().filter(file -> file.endsWith("libtornado-llvm.so")).toList();
    }

    private String run(String... more) throws Exception {
        List<String> options = new ArrayList<>(List.of("-Dtornado.library.dir=", "-Dtornado.cache.dir=" + cache));
        options.addAll(List.of(more));
        String output = ProcessTest.outputOf(ProcessTest.start(jar, options.toArray(String[]::new)));
        assertMentions(output, "answer 42");
        return output;
    }

    private static List<Path> filesIn(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }
}
