package tornado.benchmarks.twins;

import java.io.File;
import java.io.IOException;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a clang that has LLVM's polyhedral optimiser. Debian's and Ubuntu's do; conda-forge's does not. */
final class Polly {
    /** The one that {@code TORNADO_POLLY} names, or else the latest on the {@code PATH}. */
    static final Optional<String> CLANG = Optional.ofNullable(System.getenv("TORNADO_POLLY")).or(Polly::search);

    private Polly() {
    }

    private static Optional<String> search() {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .flatMap(folder -> Stream.ofNullable(new File(folder).listFiles()).flatMap(Stream::of))
                .filter(file -> file.getName().matches("clang(-[0-9]+)?"))
                .sorted(Comparator.comparing(File::getName).reversed())
                .map(File::getPath).filter(Polly::isBuiltInto).findFirst();
    }

    private static boolean isBuiltInto(String clang) {
        try {
            return new ProcessBuilder(clang, "-O3", "-mllvm", "-polly", "-S", "-o", "-", "-x", "c", "/dev/null")
                    .redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD).start()
                    .onExit().join().exitValue() == 0;
        } catch (IOException cannotRun) {
            return false;
        }
    }
}
