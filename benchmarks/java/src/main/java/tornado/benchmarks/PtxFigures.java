package tornado.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.suite.Entry;
import tornado.benchmarks.suite.Scale;
import tornado.benchmarks.suite.Suite;
import tornado.benchmarks.twins.Cuda;
import uk.ac.manchester.tornado.api.enums.TornadoVMBackendType;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;

/**
 * A benchmark on the simulator, by way of our own PTX or of NVRTC's. The milliseconds are from bytecode to PTX, and to
 * the cubin that NVRTC makes for a real GPU.
 */
record PtxFigures(double warpInstructions, MachineCode code, double toPtx, double toCubin) {
    private static final String MARK = "figures ";
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    /** On the default device. Throws if the results are wrong. */
    static PtxFigures of(Cuda cuda, Entry entry) throws IOException, TornadoExecutionPlanException {
        Compilation compilation = Compilation.of(entry.create(Scale.SIMULATOR));
        double toPtx = compilation.milliseconds();
        double toCubin = compilation.milliseconds();
        MachineCode code = MachineCode.NONE;
        for (String source : compilation.sources()) {
            String ptx = source;
            if (Plans.backend() == TornadoVMBackendType.CUDA) {
                long start = THREADS.getCurrentThreadCpuTime();
                ptx = new String(compile(cuda, source, "compute_90"), StandardCharsets.UTF_8).trim();
                long middle = THREADS.getCurrentThreadCpuTime();
                compile(cuda, source, "sm_90");
                toPtx += (middle - start) / 1e6;
                toCubin += (THREADS.getCurrentThreadCpuTime() - middle) / 1e6;
            }
            code = code.plus(MachineCode.of(ptx));
        }
        return new PtxFigures(Counts.ofPlan(cuda, entry.create(Scale.SIMULATOR), Map.of()).instructions(), code, toPtx,
                toCubin);
    }

    /** A process's first compilation loads classes, and much of NVRTC. */
    static void warmUp(Cuda cuda) throws IOException, TornadoExecutionPlanException {
        for (String source : Compilation.of(Suite.smallSaxpy()).sources()) {
            if (Plans.backend() == TornadoVMBackendType.CUDA) {
                compile(cuda, source, "sm_90");
            }
        }
    }

    /** Those through NVRTC, by the benchmarks' names. A process has one backend for a GPU, so this starts another. */
    static Map<String, PtxFigures> throughNvrtc(List<Entry> entries) throws IOException {
        List<String> options = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.addAll(List.of("-Dtornado.backends=cuda", Arithmetic.current().jvmOption()));
        Process process = Jvm.of(options, PtxFigures.class, entries.stream().map(Entry::id).toList())
                .redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Map<String, PtxFigures> figures = new HashMap<>();
        try (BufferedReader output = process.inputReader()) {
            output.lines().filter(line -> line.startsWith(MARK)).map(line -> line.split(" ")).forEach(words -> {
                double[] numbers = Stream.of(words).skip(2).mapToDouble(Double::parseDouble).toArray();
                figures.put(words[1], new PtxFigures(numbers[0], new MachineCode(numbers[1], numbers[2], numbers[3]),
                        numbers[4], numbers[5]));
            });
        }
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("the JVM that runs the kernels through NVRTC failed");
        }
        return figures;
    }

    /** The other JVM. Takes the benchmarks' names, and prints a line for each. */
    public static void main(String[] args) throws IOException, TornadoExecutionPlanException {
        Plans.deviceName();
        Cuda cuda = new Cuda();
        warmUp(cuda);
        for (Entry entry : Request.parse(args).among(Catalogue.ALL)) {
            PtxFigures figures = of(cuda, entry);
            System.out.println(MARK + entry.id() + " " + figures.warpInstructions + " " + figures.code.instructions()
                    + " " + figures.code.spilledBytes() + " " + figures.code.localBytes() + " " + figures.toPtx + " "
                    + figures.toCubin);
        }
    }

    private static byte[] compile(Cuda cuda, String source, String target) {
        return cuda.nvrtc().compile(source, target, "--minimal", "--no-cache", "--fmad=false").image();
    }
}
