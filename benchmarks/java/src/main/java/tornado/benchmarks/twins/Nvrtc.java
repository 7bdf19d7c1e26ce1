package tornado.benchmarks.twins;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.stream.Stream;
import tornado.benchmarks.suite.Arithmetic;
import tornado.cuda.CudaProgram;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;

/** The NVRTC that the runtime uses, called directly. */
public final class Nvrtc {
    private final Library library = new Library(Library.loaded("libnvrtc.so").toString());

    /** A cubin or PTX, and what the compiler said. */
    public record Code(byte[] image, String log) {
    }

    private Nvrtc() {
    }

    /** The PTX backend loads NVRTC only for hand-written CUDA C, so it is given some. */
    static Optional<Nvrtc> find() {
        try {
            CudaProgram.fromSource("__global__ void empty() {}").compile();
        } catch (TornadoRuntimeException e) {
            if (e.getMessage().contains("which needs NVRTC")) {
                return Optional.empty();
            }
            throw e;
        }
        return Optional.of(new Nvrtc());
    }

    /** Compiles the CUDA twin of this name, in the process's mode. */
    public Code compileTwin(String name, String target, String... flags) {
        Arithmetic mode = Arithmetic.current();
        return compile(Sources.read(name + ".cu"), target,
                Stream.concat(Stream.of("--fmad=" + mode.fuses(name), mode.macro()), Stream.of(flags))
                        .toArray(String[]::new));
    }

    /** Compiles to a cubin for a target such as {@code sm_90}, or to PTX for one such as {@code compute_90}. */
    public Code compile(String source, String target, String... flags) {
        try (Arena arena = Arena.ofConfined()) {
            long program = library.get("nvrtcCreateProgram", Library.text(arena, source).address(), 0, 0, 0, 0);
            try {
                long[] options = Stream.concat(Stream.of("-arch=" + target, "-std=c++17"), Stream.of(flags))
                        .mapToLong(option -> Library.text(arena, option).address()).toArray();
                int status = (int) library.call("nvrtcCompileProgram", program, options.length,
                        Library.words(arena, options).address());
                String log = new String(output(arena, program, "nvrtcGetProgramLog"), StandardCharsets.UTF_8).trim();
                if (status != 0) {
                    throw new IllegalStateException("NVRTC failed: " + log);
                }
                return new Code(output(arena, program, target.startsWith("sm") ? "nvrtcGetCUBIN" : "nvrtcGetPTX"), log);
            } finally {
                library.run("nvrtcDestroyProgram", Library.words(arena, program).address());
            }
        }
    }

    private byte[] output(Arena arena, long program, String getter) {
        MemorySegment size = Library.words(arena, 0);
        library.run(getter + "Size", program, size.address());
        MemorySegment bytes = arena.allocate(size.get(ValueLayout.JAVA_LONG, 0));
        library.run(getter, program, bytes.address());
        return bytes.toArray(ValueLayout.JAVA_BYTE);
    }
}
