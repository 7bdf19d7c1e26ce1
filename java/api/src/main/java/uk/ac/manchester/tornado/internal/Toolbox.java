package uk.ac.manchester.tornado.internal;

import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What the native library does for {@code tornado compile} and {@code tornado doctor}. */
public final class Toolbox {
    public enum Emit { IR, CUDA, PTX, CUBIN, LLVM, ASM, OPENCL }

    /** The architecture may be "cpu" or "opencl". Sizes are null for no grid; 0 multiprocessors mean a default. */
    public record Request(Emit emit, String architecture, int multiprocessors, long[] global, long[] local) {
    }

    public record Inspection(byte[] code, String report) {
    }

    public enum State { GOOD, MISSING, BROKEN }

    public record Finding(State state, String subject, String text) {
    }

    private Toolbox() {
    }

    /** Compiles the task that a lambda and its arguments make. */
    public static Inspection inspect(String name, Object code, Object[] arguments, Request request) {
        Platform.configure();
        JavaTask task = new JavaTask(Platform.utf8(name), code, arguments);
        try {
            byte[][] result = Natives.inspect(task, request.emit().ordinal(), Platform.utf8(request.architecture()),
                    request.multiprocessors(), request.global(), request.local());
            return new Inspection(result[0], text(result[1]));
        } finally {
            Reference.reachabilityFence(task);
        }
    }

    public static List<Finding> examine() {
        Platform.configure();
        byte[][] texts = Natives.examine();
        List<Finding> findings = new ArrayList<>();
        for (int i = 0; i < texts.length; i += 3) {
            State state = State.values()[Integer.parseInt(text(texts[i]))];
            findings.add(new Finding(state, text(texts[i + 1]), text(texts[i + 2])));
        }
        return findings;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
