package tornado.fuzz;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
    private final Path folder;

    Javac(Path folder) {
        if (compiler == null) {
            throw new IllegalStateException("the fuzzer needs a JDK: this Java runtime has no compiler");
        }
        this.folder = folder;
        files = compiler.getStandardFileManager(null, null, null);
    }

    Batch compile(List<Program> programs) throws IOException {
        Folders.delete(folder);
        Files.createDirectories(folder);
        List<Path> sources = new ArrayList<>();
        StringBuilder cases = new StringBuilder();
        for (Program program : programs) {
            cases.append("case ").append(sources.size()).append(" -> ").append(program.call()).append('\n');
            sources.add(write(Program.className(program.seed()), program.source()));
        }
        Suite suite = programs.getFirst().suite();
        if (suite == Suite.KERNELS) {
            sources.add(write(Batch.TASK_CLASS, TASK.formatted(Batch.TASK_CLASS, Arguments.class.getName(), cases)));
        }

        StringWriter messages = new StringWriter();
        List<String> options = List.of("-g", "-proc:none", "-d", folder.toString(), "-cp", Folders.classPath());
        var units = files.getJavaFileObjectsFromPaths(sources);
        if (!compiler.getTask(messages, files, null, options, null, units).call()) {
            throw new Rejected(messages.toString());
        }
        return new Batch(suite, folder.toFile(),
                programs.stream().map(program -> new Batch.Entry(program.seed(), program.mayRunInOrder())).toList());
    }

    private Path write(String className, String source) throws IOException {
        return Files.writeString(folder.resolve(className + ".java"), source);
    }
}
