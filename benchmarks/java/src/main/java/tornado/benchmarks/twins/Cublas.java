package tornado.benchmarks.twins;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** cuBLAS's SGEMM in its default math mode, which does not use TF32. */
public final class Cublas {
    private static final int AS_IS = 0;

    private final Library library;
    private final MemorySegment one = Library.words(Arena.ofAuto(), Float.floatToRawIntBits(1));
    private final MemorySegment zero = Library.words(Arena.ofAuto(), 0);
    private long handle;

    private Cublas(Library library) {
        this.library = library;
    }

    /** Loads the library from beside NVRTC or from the loader's path, if it is there. Any thread may call it. */
    public static Optional<Cublas> find() {
        Path folder = Library.loaded("libnvrtc.so").getParent();
        return Stream.of("libcublas.so.13", "libcublas.so.12", "libcublas.so.11")
                .flatMap(name -> Stream.of(folder.resolve(name).toString(), name))
                .flatMap(Cublas::open).findFirst();
    }

    private static Stream<Cublas> open(String path) {
        try {
            return Stream.of(new Cublas(new Library(path)));
        } catch (IllegalArgumentException absent) {
            return Stream.empty();
        }
    }

    /** Enqueues the product of the first two arrays into the third. All are n x n and row-major. */
    public void multiply(Cuda cuda, DeviceArrays arrays, int n) {
        if (handle == 0) {
            handle = library.get("cublasCreate_v2");
            library.run("cublasSetStream_v2", handle, cuda.stream);
        }
        // cuBLAS is column-major, so the factors change places.
        library.run("cublasSgemm_v2", handle, AS_IS, AS_IS, n, n, n, one.address(), arrays.address(1), n,
                arrays.address(0), n, zero.address(), arrays.address(2), n);
    }
}
