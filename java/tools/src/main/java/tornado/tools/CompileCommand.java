package tornado.tools;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;

import uk.ac.manchester.tornado.internal.Toolbox.Emit;

/** The command line of {@code tornado compile}. */
final class CompileCommand {
    static final String USAGE = """
            Usage: tornado compile [OPTION...] CLASS#METHOD [ARGUMENT...]

            Compiles a kernel without running it, and reports its registers, shared memory and checks. It needs no GPU.
            Choose among overloads as 'CLASS#METHOD(FloatArray,int)'.

            The passes choose by the arguments that they expect. Give them in the method's order: a value for a scalar,
            a length for an array, ROWSxCOLUMNS for a matrix, or _ for the default. By default an array has 1048576
            elements, a matrix 1024x1024, an integer is 1024, and a float 1.

              --emit KIND            ir, cuda, ptx, cubin, llvm or asm for the CPU device, or opencl (default cuda)
              --arch ARCH            the GPU's architecture, cpu, or opencl for the first OpenCL device (default sm_90)
              --multiprocessors N    how many the GPU has (default: those of a typical one)
              --global X[xY[xZ]]     the task's grid, in threads (default: 1048576 with a KernelContext, else none)
              --local X[xY[xZ]]      the size of its groups
              -o, --output FILE      where the code goes (default: standard output, or METHOD.cubin)
              --dump-ir              print the IR after each pass, on standard error
              --verify-ir            verify the IR after each pass
              -cp, --classpath PATH  where your classes are; compile them with -g to keep your names
              -Dname=value           set an option, such as -Dtornado.checks=false
              -h, --help             print this help
            """;

    String method;
    final List<String> arguments = new ArrayList<>();
    Emit emit;
    String architecture;
    int multiprocessors;
    long[] global;
    long[] local;
    Path output;
    boolean dumpIr;
    boolean verifyIr;
    boolean help;

    private final Deque<String> words;

    CompileCommand(String[] line) {
        words = new ArrayDeque<>(List.of(line));
        while (!words.isEmpty() && !help) {
            take(words.pop());
        }
        if (!help) {
            complete();
        }
    }

    /** Reads a text such as 640x480. */
    static int[] sizes(String what, String text) {
        try {
            int[] sizes = Arrays.stream(text.split("x", -1)).mapToInt(Integer::parseInt).toArray();
            if (sizes.length <= 3 && Arrays.stream(sizes).allMatch(size -> size >= 0)) {
                return sizes;
            }
        } catch (NumberFormatException e) {
            throw notSizes(what, text);
        }
        throw notSizes(what, text);
    }

    private static UsageException notSizes(String what, String text) {
        return new UsageException("%s takes up to three sizes, such as 4096 or 640x480, not '%s'", what, text);
    }

    private void take(String word) {
        if (!word.matches("--?[a-z].*")) { // a negative number is an argument
            if (method == null) {
                method = word;
            } else {
                arguments.add(word);
            }
            return;
        }
        String[] parts = word.split("=", 2);
        String option = parts[0];
        switch (option) {
            case "--emit" -> emit = emitNamed(valueOf(parts));
            case "--arch" -> architecture = valueOf(parts).toLowerCase(Locale.ROOT);
            case "--multiprocessors" -> multiprocessors = count(option, valueOf(parts));
            case "--global" -> global = Arrays.stream(sizes(option, valueOf(parts))).asLongStream().toArray();
            case "--local" -> local = Arrays.stream(sizes(option, valueOf(parts))).asLongStream().toArray();
            case "-o", "--output" -> output = Path.of(valueOf(parts));
            case "--dump-ir" -> dumpIr = true;
            case "--verify-ir" -> verifyIr = true;
            case "-h", "--help" -> help = true;
            default -> throw new UsageException("unknown option '%s'; see tornado compile --help", word);
        }
    }

    private String valueOf(String[] parts) {
        if (parts.length == 1 && words.isEmpty()) {
            throw new UsageException("%s needs a value", parts[0]);
        }
        return parts.length == 2 ? parts[1] : words.pop();
    }

    private void complete() {
        if (method == null) {
            throw new UsageException("name a kernel as CLASS#METHOD; see tornado compile --help");
        }
        if (emit == null) {
            emit = languageOf(architecture);
        }
        Emit language = switch (emit) {
            case IR -> languageOf(architecture);
            case CUDA, PTX, CUBIN -> Emit.CUDA;
            case LLVM, ASM -> Emit.LLVM;
            case OPENCL -> Emit.OPENCL;
        };
        if (architecture == null) {
            architecture = language == Emit.LLVM ? "cpu" : language == Emit.OPENCL ? "opencl" : "sm_90";
        }
        if (languageOf(architecture) != language) {
            throw new UsageException("there is no %s for --arch %s", emit.name().toLowerCase(Locale.ROOT),
                    architecture);
        }
    }

    private static Emit languageOf(String architecture) {
        return "cpu".equals(architecture) ? Emit.LLVM : "opencl".equals(architecture) ? Emit.OPENCL : Emit.CUDA;
    }

    private static Emit emitNamed(String name) {
        return Arrays.stream(Emit.values()).filter(kind -> kind.name().equalsIgnoreCase(name)).findAny()
                .orElseThrow(() -> new UsageException(
                        "--emit takes ir, cuda, ptx, cubin, llvm, asm or opencl, not '%s'", name));
    }

    private static int count(String option, String text) {
        if (!text.matches("[1-9][0-9]{0,3}")) {
            throw new UsageException("%s takes a number from 1 to 9999, not '%s'", option, text);
        }
        return Integer.parseInt(text);
    }
}
