package tornado.cuda;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.internal.CudaModule;

/**
 * Compiled CUDA C++, PTX or a cubin. Threads may share it. It is unloaded once nothing refers to it.
 *
 * {@snippet :
 * CudaProgram program = CudaProgram.fromSource("""
 *         __global__ void twice(float* x, int n) {
 *             int i = blockIdx.x * blockDim.x + threadIdx.x;
 *             if (i < n) x[i] *= 2;
 *         }""").compile();
 * program.kernel("twice").call(x, x.length);
 * }
 */
public final class CudaProgram {
    private final CudaModule module;

    private CudaProgram(CudaModule module) {
        this.module = module;
    }

    /** {@return a builder for CUDA C++ or PTX, which messages call {@code program.cu}} */
    public static Builder fromSource(String source) {
        return fromBytes("program.cu", source.getBytes(StandardCharsets.UTF_8));
    }

    /** {@return a builder for a file of CUDA C++ or PTX, or a cubin} Headers are also sought in its folder. */
    public static Builder fromFile(Path file) {
        return new Builder(file.toString(), null);
    }

    /** {@return a builder for what such a file holds, as from a resource} Messages call it {@code name}. */
    public static Builder fromBytes(String name, byte[] contents) {
        return new Builder(Objects.requireNonNull(name), contents.clone());
    }

    /** {@return all the kernels, in the order of their signatures} */
    public List<CudaKernel> kernels() {
        return IntStream.range(0, module.kernels().size()).mapToObj(index -> new CudaKernel(module, index)).toList();
    }

    /**
     * {@return the kernel of that name} An overload is chosen as {@code "fill(int*, int)"} and a template's instance as
     * {@code "scale<float>"}. A mangled name serves too.
     *
     * @throws TornadoRuntimeException with the choices, if there is none or several
     */
    public CudaKernel kernel(String name) {
        return new CudaKernel(module, module.find(name));
    }

    /** {@return exactly the options that NVRTC was given} There are none for PTX or a cubin. */
    public List<String> compilerOptions() {
        return module.commandLine();
    }

    /** {@return NVRTC's warnings} */
    public String compilerLog() {
        return module.log();
    }

    /** What to compile, and how. */
    public static final class Builder {
        private final String file;
        private final byte[] contents;
        private final List<String> includePaths = new ArrayList<>();
        private final List<String> options = new ArrayList<>();
        private final List<String> instances = new ArrayList<>();

        private Builder(String file, byte[] contents) {
            this.file = file;
            this.contents = contents;
        }

        /** Adds a folder in which headers are sought. The CUDA toolkit's own are found without it. */
        public Builder includePath(Path folder) {
            includePaths.add(folder.toString());
            return this;
        }

        /** Adds options for NVRTC, such as {@code -DTILE=16} or {@code --use_fast_math}. */
        public Builder options(String... more) {
            options.addAll(List.of(more));
            return this;
        }

        /** Asks for instances of kernel templates, such as {@code "scale<float, 4>"}. */
        public Builder instances(String... more) {
            instances.addAll(List.of(more));
            return this;
        }

        /**
         * {@return the program, compiled and loaded}
         *
         * @throws TornadoRuntimeException with NVRTC's log, if it does not compile
         * @throws TornadoBackendNotFound if there is neither a GPU nor the simulator
         */
        public CudaProgram compile() {
            return new CudaProgram(new CudaModule(file, contents, includePaths, options, instances));
        }
    }
}
