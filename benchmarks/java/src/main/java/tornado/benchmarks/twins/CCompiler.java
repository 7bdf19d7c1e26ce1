package tornado.benchmarks.twins;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;

/** The two ways in which a C twin is built. Like the CPU device's flags, theirs change no result. */
public enum CCompiler {
    /** The machine's C compiler, following the twin's pragmas. */
    OPENMP("OpenMP", "-fopenmp"),
    /** A clang that ignores the pragmas and lets Polly schedule the loops. */
    POLLY("Polly", "-mllvm -polly -mllvm -polly-parallel -mllvm -polly-vectorizer=stripmine -l:libgomp.so.1");

    /** The stack that a twin's caller needs, as Polly packs a matrix product's operands there. */
    public static final long STACK_BYTES = 64 << 20;

    private static final String TOOLCHAINS_COMPILER = "x86_64-conda-linux-gnu-gcc";
    private static final String FLAGS = "-O3 -march=native -fno-math-errno -fno-trapping-math -fPIC -shared";

    private final String title;
    private final String flags;

    CCompiler(String title, String flags) {
        this.title = title;
        this.flags = flags;
    }

    /** Makes the twins that this thread calls run on it alone. */
    public static void useOneThread() {
        new Library("libgomp.so.1").call("omp_set_num_threads", 1);
    }

    /** Whether this machine has it. */
    public boolean isPresent() {
        return program().isPresent();
    }

    Library build(Entry entry) {
        try {
            Path library = Files.createTempFile("twin", ".so");
            try {
                compile(entry, library);
                return new Library(library.toString());
            } finally {
                Files.deleteIfExists(library);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void compile(Entry entry, Path library) throws IOException {
        Arithmetic mode = Arithmetic.current();
        String source = Sources.read(entry.twin() + ".c");
        List<String> command = new ArrayList<>(words(program().orElseThrow() + " " + FLAGS));
        command.addAll(List.of("-ffp-contract=" + (mode.fuses(entry.id()) ? "fast" : "off"), mode.macro()));
        command.addAll(List.of("-o", library.toString(), "-x", "c", "-", "-lmvec", "-lm"));
        command.addAll(words(flags));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (OutputStream input = process.getOutputStream()) {
            input.write(source.getBytes(StandardCharsets.UTF_8));
        }
        String log = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IllegalStateException(String.join(" ", command) + " failed:\n" + log);
        }
    }

    private Optional<String> program() {
        if (this == POLLY) {
            return Polly.CLANG;
        }
        String chosen = System.getenv("CC");
        return Optional.of(chosen != null && !chosen.isBlank() ? chosen : isOnPath("cc") ? "cc" : TOOLCHAINS_COMPILER);
    }

    private static boolean isOnPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }

    private static List<String> words(String text) {
        return List.of(text.trim().split(" +"));
    }

    @Override
    public String toString() {
        return title;
    }
}
