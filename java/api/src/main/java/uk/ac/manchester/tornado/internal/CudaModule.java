package uk.ac.manchester.tornado.internal;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Owns a hand-written CUDA program of the native library. */
public final class CudaModule {
    private static final Cleaner CLEANER = Cleaner.create();

    /** Native code reads this by name. */
    private final long handle;
    private final List<Names> kernels = new ArrayList<>();
    private final List<String> commandLine;
    private final String log;

    public record Names(String name, String signature, String symbol) {
    }

    /** Reads the file if there are no contents. */
    public CudaModule(String file, byte[] contents, List<String> includePaths, List<String> options,
            List<String> instances) {
        Platform.configure();
        long created = Natives.createCudaModule(Platform.utf8(file), contents, encode(includePaths), encode(options),
                encode(instances));
        handle = created;
        CLEANER.register(this, () -> Natives.destroyCudaModule(created));

        List<String> names = decode(Natives.cudaKernels(handle));
        for (int i = 0; i < names.size(); i += 3) {
            kernels.add(new Names(names.get(i), names.get(i + 1), names.get(i + 2)));
        }
        commandLine = decode(Natives.cudaCommandLine(handle));
        log = decode(Natives.cudaLog(handle)).getFirst();
        Reference.reachabilityFence(this);
    }

    public List<Names> kernels() {
        return kernels;
    }

    /** Returns the kernel's place in {@link #kernels}. */
    public int find(String name) {
        try {
            return Natives.findCudaKernel(handle, Platform.utf8(name));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public List<String> commandLine() {
        return commandLine;
    }

    public String log() {
        return log;
    }

    private static byte[][] encode(List<String> texts) {
        return texts.stream().map(Platform::utf8).toArray(byte[][]::new);
    }

    private static List<String> decode(byte[]... texts) {
        return Arrays.stream(texts).map(text -> new String(text, StandardCharsets.UTF_8)).toList();
    }
}
