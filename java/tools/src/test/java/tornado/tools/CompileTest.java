package tornado.tools;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompileTest {
    private static final String KERNELS = "tornado.samples.Kernels";
    private static final boolean HAS_CUDA = Launch.hasBackend("cuda");

    @TempDir
    Path folder;

    private static Launch compile(String... arguments) {
        Stream<String> start = Stream.of("compile", "-cp", Launch.samples(), "-J-XX:TieredStopAtLevel=1",
                "-Dtornado.cuda.driver=/absent");
        return Launch.tornado(Stream.concat(start, Stream.of(arguments)).toArray(String[]::new));
    }

    @Test
    void theReportSaysWhereEachCheckIs() {
        assumeTrue(HAS_CUDA);
        compile(KERNELS + "#gather").exits(0).prints("__global__")
                .prints("Task: gather(int[1048576], FloatArray[1048576], float[1048576])")
                .prints("Device: sm_90 with 132 multiprocessors").matches(": [1-9][0-9]* registers, 0 bytes of shared")
                .prints("Checks: 1 in kernels, 1 on the host, 1 removed")
                .matches("kernel 1 x index at tornado.samples.Kernels.gather\\(Kernels.java:23\\)");
    }

    @Test
    void theReportSaysWhatKeepsANestInOrderAndWhyAStepDoesNotApply() {
        assumeTrue(HAS_CUDA);
        compile(KERNELS + "#gather", "-Dtornado.schedule=gather: split i ii 4 guard").exits(0)
                .prints("Nest 0:\n  for i: parallel, about 1048576\n")
                .prints("Kept in order by: the check of an index at tornado.samples.Kernels.gather(Kernels.java:23)")
                .prints("Not applied: split i ii 4 guard: ");
    }

    @Test
    void theArgumentsDecideWhatTheHostCanCheck() {
        assumeTrue(HAS_CUDA);
        String fill = KERNELS + "#fill(int[], int)";
        compile(fill, "_", "100").exits(0).prints("Checks: 0 in kernels, 1 on the host");
        compile(fill, "99", "100").exits(0).prints("fill(int[99], 100)").prints("Checks: 1 in kernels, 0 on the host");
        compile(fill, "99", "100", "-Dtornado.checks=false").exits(0).prints("0 in kernels, 0 on the host, 1 removed");
    }

    @Test
    void ptxAndCubinsAreForTheArchitecture() throws IOException {
        assumeTrue(HAS_CUDA);
        Path ptx = folder.resolve("fill.ptx");
        compile(KERNELS + "#fill(Matrix2DFloat,float)", "30x40", "-2.5", "--emit=ptx", "--arch", "sm_75", "-o",
                ptx.toString()).exits(0).prints("fill(Matrix2DFloat[30x40], -2.5)").omits(".target");
        assertTrue(Files.readString(ptx).matches("(?s)[^\0]*\\.target sm_75[^\0]*\\.entry[^\0]*"));

        Path cubin = folder.resolve("reverse.cubin");
        compile(KERNELS + "#reverse", "_", "_", "128", "--local", "128", "--emit", "cubin", "--output=" + cubin,
                "-Dtornado.checks=false").exits(0).prints("512 bytes of shared memory").prints("Wrote " + cubin);
        assertEquals("\177ELF", new String(Files.readAllBytes(cubin), 0, 4, StandardCharsets.ISO_8859_1));
    }

    @Test
    void theSourceIsWhatARunCompiles() throws IOException {
        assumeTrue(HAS_CUDA);
        String examples = Launch.sdk().resolve("share/java/examples/tornado-examples.jar").toString();
        String lesson = "tornado.examples.course.Lesson02Matrices";
        Path source = folder.resolve("multiply.cu");
        Launch run = Launch.tornado("--simulate", "--printKernel", "-cp", examples, lesson).exits(0);
        String multiprocessors = Launch.tornado("doctor", "--simulate").output()
                .replaceFirst("(?s).*? ([0-9]+) compute units.*", "$1");
        Launch.tornado("compile", "-cp", examples, lesson + "#multiply", "64x64", "64x64", "64x64", "-o",
                source.toString(), "--multiprocessors", multiprocessors).exits(0);
        run.prints(Files.readString(source));
    }

    @Test
    void withoutNvrtcThereIsSourceAndPtxButNoCubin() {
        assumeTrue(HAS_CUDA);
        String option = "-Dtornado.cuda.nvrtc=" + folder;
        compile(KERNELS + "#gather", option).exits(0).prints("__global__").prints("unknown without an NVRTC");
        compile(KERNELS + "#gather", option, "--emit", "ptx").exits(0).prints(".entry").prints("without NVRTC");
        compile(KERNELS + "#gather", option, "--emit", "cubin").exits(1).prints("No usable NVRTC");
    }

    @Test
    void thePtxBackendsCodeIsGivenWhenThatIsAskedFor() {
        assumeTrue(HAS_CUDA);
        String option = "-Dtornado.backends=ptx";
        compile(KERNELS + "#gather", option, "--emit", "ptx", "--arch", "sm_80").exits(0).prints(".target sm_80")
                .omits("NVIDIA NVVM");
        compile(KERNELS + "#gather", option, "--emit", "ptx", "--arch", "sm_70").exits(1).prints("sm_75 and later");
    }

    @Test
    void theIrIsDumpedApartFromTheCode() {
        assumeTrue(Launch.hasBackend("cpu"));
        String tornado = Launch.sdk().resolve("bin/tornado").toString();
        Map<String, String> environment = Map.of("CLASSPATH", Launch.samples());
        String command = "\"$0\" compile " + KERNELS + ".Scaler#scale --emit llvm --dump-ir --verify-ir ";
        Launch.of(environment, Path.of("bash"), "-c", command + "2>/dev/null", tornado).exits(0).prints("define void ")
                .omits("after").omits("Checks:");
        Launch.of(environment, Path.of("bash"), "-c", command + "2>&1 >/dev/null", tornado).exits(0)
                .prints("after the front end").prints("after outline kernels").prints("Checks:");
        compile(KERNELS + "#gather", "--emit", "ir", "--arch", "cpu").exits(0).prints("launch ").prints("parallel ");
    }

    @Test
    void assemblyIsForTheChosenProcessor() {
        assumeTrue(Launch.hasBackend("cpu"));
        compile(KERNELS + ".Scaler#scale", "--emit", "asm", "-Dtornado.cpu.arch=x86-64").exits(0).prints("mulps")
                .omits("%ymm").omits("%zmm");
        compile(KERNELS + ".Scaler#scale", "--emit", "asm", "-Dtornado.cpu.arch=z80")
                .prints("tornado.cpu.arch is 'z80'");
    }

    @Test
    void aRefusedKernelShowsItsDiagnostic() {
        compile(KERNELS + "#recurse", "--emit", "ir").exits(1).prints("Kernels.recurse(Kernels.java:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no.Such#method                             | there is no class no.Such
            tornado.samples.Kernels                    | CLASS#METHOD
            tornado.samples.Kernels#absent             | gather(int[],FloatArray,float[])
            tornado.samples.Kernels#fill               | fill(Matrix2DFloat,float) fill(int[],int)
            tornado.samples.Kernels#gather 1 2 3 4     | takes 3 arguments, and is given 4
            tornado.samples.Kernels#gather 2x2         | argument 1 takes a size such as 1048576
            tornado.samples.Kernels#reverse _ _ many   | argument 3 is of type int
            A#b --emit spirv                           | --emit takes
            A#b --emit asm --arch sm_90                | there is no asm for --arch sm_90
            A#b --global                               | --global needs a value
            A#b --fast                                 | unknown option '--fast'
            """)
    void aMistakeIsNamed(String arguments, String message) {
        compile(arguments.split(" ")).exits(2).prints(message).omits("Exception");
    }

    @Test
    void thereIsHelp() {
        Launch.tornado("--help").exits(0).prints("compile").prints("doctor");
        compile("--help").exits(0).prints("--emit KIND");
    }
}
