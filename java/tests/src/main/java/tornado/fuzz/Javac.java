package tornado.fuzz;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles batches of kernels in this JVM, each replacing the last. */
final class Javac {
    /** The source is not legal Java. */
    static final class Rejected extends RuntimeException {
        private static final long serialVersionUID = 1;

        Rejected(String messages) {
            super(messages);
        }
    }

    private static final String TASK = """
            public class %s extends %s {
                public void run(uk.ac.manchester.tornado.api.KernelContext context) {
                    switch (selected) {
            %s        }
                }
            }
            """;

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files;
    private final Path root;
    private final UnaryOperator<String> plantedBug;

    /** @param plantedBug null, or a change to each source that only the device sees */
    Javac(Path root, UnaryOperator<String> plantedBug) {
        if (compiler == null) {
            throw new IllegalStateException("the fuzzer needs a JDK: this Java runtime has no compiler");
        }
        this.root = root;
        this.plantedBug = plantedBug;
        files = compiler.getStandardFileManager(null, null, null);
    }

    Batch compile(List<Program> programs) throws IOException {
        Folders.delete(root);
        File forJvm = compile(programs, root.resolve("original"), UnaryOperator.identity());
        File forDevice = plantedBug == null ? forJvm : compile(programs, root.resolve("changed"), plantedBug);
        return new Batch(programs.getFirst().suite(), forJvm, forDevice,
                programs.stream().map(program -> new Batch.Entry(program.seed(), program.mayRunInOrder())).toList());
    }

    private File compile(List<Program> programs, Path folder, UnaryOperator<String> change) throws IOException {
        Files.createDirectories(folder);
        List<Path> sources = new ArrayList<>();
        StringBuilder cases = new StringBuilder();
        for (Program program : programs) {
            cases.append("case ").append(sources.size()).append(" -> ").append(program.call()).append('\n');
            sources.add(write(folder, Program.className(program.seed()), change.apply(program.source())));
        }
        if (programs.getFirst().suite() == Suite.KERNELS) {
            String task = TASK.formatted(Batch.TASK_CLASS, Arguments.class.getName(), cases);
            sources.add(write(folder, Batch.TASK_CLASS, task));
        }

        StringWriter messages = new StringWriter();
        List<String> options = List.of("-g", "-proc:none", "-d", folder.toString(), "-cp", Folders.classPath());
        var units = files.getJavaFileObjectsFromPaths(sources);
        if (!compiler.getTask(messages, files, null, options, null, units).call()) {
            throw new Rejected(messages.toString());
        }
        return folder.toFile();
    }

    private static Path write(Path folder, String className, String source) throws IOException {
        return Files.writeString(folder.resolve(className + ".java"), source);
    }
}
