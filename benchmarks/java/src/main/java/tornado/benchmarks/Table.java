package tornado.benchmarks;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import tornado.benchmarks.report.Report;
import tornado.benchmarks.report.Target;
import tornado.benchmarks.suite.Arithmetic;
import tornado.benchmarks.twins.CCompiler;
import uk.ac.manchester.tornado.api.exceptions.TornadoBackendNotFound;

/** The tables. Each is measured in a JVM of its own, since a process chooses its devices only once. */
enum Table {
    GPU(List.of(gpuBackend()),
            Section.core(GpuTable::print, EnumSet.range(Target.GPU_MEAN, Target.GPU_LAUNCH)),
            Section.everyday(EverydayGpuTable::print, EnumSet.of(Target.EVERYDAY_GPU))),
    MMA(List.of(gpuBackend()),
            Section.other(TensorCoreTable::print, EnumSet.of(Target.MMA_TIME, Target.MMA_INSTRUCTIONS))),
    COUNTS(List.of("-Dtornado.backends=cuda", "-Dtornado.simulate=sm_90"),
            Section.core(CountTable::print, EnumSet.range(Target.INSTRUCTIONS, Target.ALLOCATIONS)),
            Section.everyday(EverydayCountTable::printKernels, EnumSet.of(Target.EVERYDAY_SECTORS)),
            Section.spellings(EverydayCountTable::printSpellings,
                    EnumSet.of(Target.SPELLING_INSTRUCTIONS, Target.SPELLING_SECTORS))),
    COMPILE(List.of("-Dtornado.backends=cuda", "-Dtornado.simulate=sm_90"),
            Section.core(CompileTable::print, EnumSet.range(Target.SPILLS, Target.COMPILATION)),
            Section.everyday(CompileTable::printEveryday, EnumSet.of(Target.EVERYDAY_COMPILATION))),
    PTX(List.of("-Dtornado.backends=ptx", "-Dtornado.simulate=sm_90"),
            Section.other(PtxTable::print, EnumSet.range(Target.PTX_INSTRUCTIONS, Target.PTX_COMPILATION))),
    GROWTH(List.of("-Dtornado.backends=cpu", "-Dtornado.simulate="),
            Section.other(GrowthTable::print, EnumSet.noneOf(Target.class))),
    CPU(List.of("-Dtornado.backends=cpu", "-Dtornado.simulate=", "-Xss" + CCompiler.STACK_BYTES),
            Section.core(CpuTable::print, EnumSet.range(Target.STREAMS_MEAN, Target.SMALL_TASK)),
            Section.everyday(EverydayCpuTable::printKernels,
                    EnumSet.range(Target.EVERYDAY_STREAMS_MEAN, Target.EVERYDAY_C)),
            Section.spellings(EverydayCpuTable::printSpellings, EnumSet.of(Target.SPELLING_TIME))),
    OPENCL(List.of("-Dtornado.backends=opencl", "-Dtornado.simulate="),
            Section.core(OpenClTable::print, EnumSet.of(Target.OPENCL))),
    STARTUP(List.of("-Dtornado.backends=cpu", "-Dtornado.simulate="),
            Section.other(StartUpTable::print, EnumSet.of(Target.WARM_START, Target.COLD_START)));

    private final List<String> options;
    private final List<Section> sections;

    Table(List<String> options, Section... sections) {
        this.options = options;
        this.sections = List.of(sections);
    }

    /** A GPU is timed through the PTX backend if the user has chosen that. */
    private static String gpuBackend() {
        String chosen = System.getProperty("tornado.backends", System.getenv("TORNADO_BACKENDS"));
        return "-Dtornado.backends=" + ("ptx".equalsIgnoreCase(chosen) ? "ptx" : "cuda");
    }

    /** The parts that the request asks for in this mode. */
    List<Section> sections(Request request, Arithmetic mode) {
        return sections.stream().filter(section -> section.isWanted(request, mode)).toList();
    }

    /** Prints the table from this JVM, on its default device. */
    void print(Request request, Report report) {
        String gap = "";
        for (Section section : sections(request, Arithmetic.current())) {
            System.out.print(gap);
            section.printer().accept(request, report);
            gap = System.lineSeparator();
        }
    }

    /** Prints the table from a new JVM, which has this one's options and is given the same command line. */
    void run(Arithmetic mode, String[] commandLine, Report report) throws IOException, ClassNotFoundException {
        Path findings = Files.createTempFile("benchmarks", ".report");
        try {
            List<String> arguments = new ArrayList<>(List.of(name(), findings.toString()));
            arguments.addAll(List.of(commandLine));
            List<String> jvmOptions = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
            jvmOptions.addAll(options);
            jvmOptions.add(mode.jvmOption());
            jvmOptions.add("-Dtornado.recover.bailout=false");
            int status = Jvm.of(jvmOptions, Table.class, arguments).inheritIO().start().onExit().join().exitValue();
            if (status != 0) {
                report.fail("the " + this + " table ended with status " + status);
                return;
            }
            try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(findings))) {
                report.add((Report) in.readObject());
            }
        } finally {
            Files.delete(findings);
        }
    }

    /** The new JVM. Takes the table, the file for its report, and the user's command line. */
    public static void main(String[] args) throws IOException {
        Table table = valueOf(args[0]);
        Report report = new Report();
        if (table.openDevice()) {
            table.print(Request.parse(Arrays.copyOfRange(args, 2, args.length)), report);
        }
        try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[1])))) {
            out.writeObject(report);
        }
    }

    private boolean openDevice() {
        try {
            System.out.printf(Locale.ROOT, "== %s, with %s: %s; JDK %d, %d processors, load average %.1f%n", this,
                    Arithmetic.current(), Plans.deviceName(), Runtime.version().feature(),
                    Runtime.getRuntime().availableProcessors(),
                    ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
            return true;
        } catch (TornadoBackendNotFound e) {
            System.out.printf("== %s: not measured. %s%n", this, e.getMessage().split("(?<=\\.) |\n")[0]);
            return false;
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
