package tornado.benchmarks.twins;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A shared library whose functions take only integers and pointers, which x86-64 passes alike. */
final class Library {
    private final SymbolLookup symbols;
    private final Map<String, MethodHandle> functions = new ConcurrentHashMap<>();

    Library(String path) {
        symbols = SymbolLookup.libraryLookup(path, Arena.global());
    }

    /** The file whose name starts so that this process has loaded: the very one that the runtime's search found. */
    static Path loaded(String name) {
        try (Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
            return mappings.filter(line -> line.contains("/" + name))
                    .map(line -> Path.of(line.substring(line.indexOf('/')))).findFirst()
                    .orElseThrow(() -> new IllegalStateException(name + " is not loaded"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static MemorySegment text(Arena arena, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return arena.allocate(bytes.length + 1L).copyFrom(MemorySegment.ofArray(bytes));
    }

    static MemorySegment words(Arena arena, long... words) {
        return arena.allocate((long) words.length * Long.BYTES, Long.BYTES).copyFrom(MemorySegment.ofArray(words));
    }

    boolean has(String name) {
        return symbols.find(name).isPresent();
    }

    long call(String name, long... arguments) {
        MethodHandle function = functions.get(name);
        if (function == null) {
            MemoryLayout[] parameters = new MemoryLayout[arguments.length];
            Arrays.fill(parameters, ValueLayout.JAVA_LONG);
            function = bind(name, FunctionDescriptor.of(ValueLayout.JAVA_LONG, parameters))
                    .asSpreader(long[].class, arguments.length);
            functions.put(name, function);
        }
        try {
            return (long) function.invokeExact(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call " + name, e);
        }
    }

    /** Calls a function that returns zero for success. */
    void run(String name, long... arguments) {
        int status = (int) call(name, arguments);
        if (status != 0) {
            throw new IllegalStateException(name + " failed with error " + status);
        }
    }

    /** Runs a function that answers through its first parameter; {@code rest} are the others. */
    long get(String name, long... rest) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment answer = words(arena, 0);
            long[] arguments = new long[rest.length + 1];
            arguments[0] = answer.address();
            System.arraycopy(rest, 0, arguments, 1, rest.length);
            run(name, arguments);
            return answer.get(ValueLayout.JAVA_LONG, 0);
        }
    }

    MethodHandle bind(String name, FunctionDescriptor signature) {
        MemorySegment address = symbols.find(name).orElseThrow(() -> new IllegalStateException("there is no " + name));
        return Linker.nativeLinker().downcallHandle(address, signature);
    }
}
