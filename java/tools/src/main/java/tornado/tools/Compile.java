package tornado.tools;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

import tornado.tools.SampleArguments.Sample;
import uk.ac.manchester.tornado.api.KernelContext;
import uk.ac.manchester.tornado.internal.Toolbox;

/** {@code tornado compile}. */
public final class Compile {
    private static final long[] DEFAULT_GRID = {1 << 20};

    private Compile() {
    }

    /** Exits with 1 if the kernel does not compile, and with 2 for a wrong command line. */
    public static void main(String[] args) {
        try {
            CompileCommand command = new CompileCommand(args);
            if (command.help) {
                System.out.print(CompileCommand.USAGE);
            } else {
                run(command);
            }
        } catch (RuntimeException e) {
            System.err.println("tornado compile: " + e.getMessage());
            System.exit(e instanceof UsageException ? 2 : 1);
        } catch (IOException | LinkageError | OutOfMemoryError e) {
            System.err.println("tornado compile: " + e);
            System.exit(1);
        }
    }

    private static void run(CompileCommand command) throws IOException {
        // Only the code goes to standard output, whatever the compiler or the user's constructors print.
        PrintStream out = System.out;
        System.setOut(System.err);
        if (command.dumpIr) {
            System.setProperty("tornado.print.ir", "true");
        }
        if (command.verifyIr) {
            System.setProperty("tornado.verify.ir", "true");
        }

        KernelMethod kernel = KernelMethod.named(command.method);
        List<Sample> samples = samplesFor(kernel, command.arguments);
        Object code = kernel.asLambda(kernel.hasReceiver() ? samples.removeLast().value() : null);
        boolean needsGrid = command.local != null || kernel.inputs().contains(KernelContext.class);
        long[] global = command.global == null && needsGrid ? DEFAULT_GRID : command.global;
        String name = kernel.method().getName();
        Toolbox.Request request = new Toolbox.Request(command.emit, command.architecture, command.multiprocessors,
                global, command.local);
        Toolbox.Inspection result = Toolbox.inspect(name, code, samples.stream().map(Sample::value).toArray(), request);

        Path file = command.output == null && command.emit == Toolbox.Emit.CUBIN ? Path.of(name + ".cubin")
                : command.output;
        if (file == null) {
            out.write(result.code());
            out.flush();
        } else {
            Files.write(file, result.code());
        }
        PrintStream report = file == null ? System.err : out;
        report.println(samples.stream().map(Sample::description).collect(joining(", ", "Task: " + name + "(", ")")));
        if (global != null) {
            report.println("Grid: " + Arrays.toString(global)
                    + (command.local == null ? "" : " in groups of " + Arrays.toString(command.local)));
        }
        report.print(result.report());
        if (file != null) {
            report.println("Wrote " + file);
        }
    }

    private static List<Sample> samplesFor(KernelMethod kernel, List<String> given) {
        int count = kernel.method().getParameterCount();
        if (given.size() > count) {
            throw new UsageException("%s takes %s arguments, and is given %s", kernel, count, given.size());
        }
        List<Sample> samples = new ArrayList<>();
        for (Class<?> type : kernel.inputs()) {
            int i = samples.size();
            String text = i < given.size() && !given.get(i).equals("_") ? given.get(i) : null;
            samples.add(SampleArguments.of(i < count ? "argument " + (i + 1) : "the receiver", type, text));
        }
        return samples;
    }
}
