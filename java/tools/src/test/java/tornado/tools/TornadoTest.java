package tornado.tools;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tornado.tools.Launch.samples;
import static tornado.tools.Launch.sdk;
import static tornado.tools.Launch.tornado;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIfEnvironmentVariable(named = Launch.SDK_VARIABLE, matches = ".+")
class TornadoTest {
    private static final String ECHO = "tornado.samples.Echo";
    private static final String DEMO = "tornado.examples.LittlePlanet";
    /** The tests' own choice of backend would contradict --simulate. */
    private static final Map<String, String> ANY_BACKEND = Map.of("TORNADO_BACKENDS", "");

    @TempDir
    Path folder;

    @Test
    void printsItsVersion() {
        tornado("--version").exits(0).matches("version=\\d+\\.\\d+\\.\\d+\nbranch=.+\ncommit=\\w+\n");
    }

    @Test
    void listsDevices() {
        tornado("--devices").exits(0).prints("Number of Tornado drivers: 1").prints("Tornado device=0:0  (DEFAULT)");
    }

    @Test
    void passesArgumentsOptionsAndStatus() {
        tornado("--jvm", "-Xmx64m -Dfirst=a=b", "-cp", samples(), ECHO, "one two", "*", "--version")
                .exits(3).prints("[one two, *, --version] a=b 3");
        tornado("-Dfirst=x y", "--classpath=" + samples(), ECHO, "--params=one *").exits(2).prints("[one, *] x y 3");
    }

    @Test
    void tuneRunsTheProgramWithTuningOn() throws IOException {
        Path source = Files.writeString(folder.resolve("Show.java"), """
                public class Show {
                    public static void main(String[] args) {
                        System.out.println(System.getProperty("tornado.autotune") + " for "
                                + System.getProperty("tornado.autotune.seconds") + " with " + args[0]);
                    }
                }""");
        tornado("tune", "--seconds", "3", source.toString(), "tune").exits(0).prints("true for 3 with tune");
        tornado("tune", "--seconds=soon", "Show").exits(2).prints("--seconds takes a whole number");
        tornado("--seconds=3", "Show").exits(2).prints("--seconds is an option of 'tornado tune'");
        tornado("tune").exits(2).prints("tornado tune [--seconds N]");
    }

    @Test
    void runsJars() {
        Path jar = folder.resolve("echo.jar");
        Launch.of(Map.of(), Path.of(System.getProperty("java.home"), "bin/jar"),
                "-cfe", jar.toString(), ECHO, "-C", samples(), "tornado/samples").exits(0);
        tornado("-jar", jar.toString(), "one").exits(1).prints("[one] null 3");
    }

    @Test
    void runsSourceFiles() throws IOException {
        Path source = Files.writeString(folder.resolve("Squares.java"), """
                import uk.ac.manchester.tornado.api.*;
                import uk.ac.manchester.tornado.api.annotations.Parallel;
                import uk.ac.manchester.tornado.api.enums.DataTransferMode;
                import uk.ac.manchester.tornado.api.types.arrays.IntArray;

                public class Squares {
                    static void square(IntArray out) {
                        for (@Parallel int i = 0; i < out.getSize(); i++) {
                            out.set(i, i * i);
                        }
                    }

                    public static void main(String[] args) {
                        IntArray out = new IntArray(10);
                        new TornadoExecutionPlan(new TaskGraph("s0").task("t0", Squares::square, out)
                                .transferToHost(DataTransferMode.EVERY_EXECUTION, out).snapshot()).execute();
                        System.out.println("last=" + out.get(9));
                    }
                }
                """);
        tornado("-Dtornado.recover.bailout=false", source.toString()).exits(0).prints("last=81");
    }

    @Test
    void showsKernelsAndLaunchesOnTheSimulator() {
        assumeTrue(Launch.hasBackend("cuda"));
        Launch.of(ANY_BACKEND, sdk().resolve("bin/tornado"), "--simulate", "sm_75", "--printKernel", "--threadInfo",
                        "-cp", sdk() + "/share/java/examples/*", DEMO, "--size", "33", "--output", folder + "/out.png")
                .exits(0).matches("(?i)Device: .*simulat").prints("extern \"C\" __global__")
                .prints("Task info: planet.warp").prints("matches the JVM's");
    }

    @Test
    void worksWhenMovedAndLinkedTo() throws IOException {
        Path moved = folder.resolve("moved sdk");
        Launch.of(Map.of(), Path.of("cp"), "-r", sdk().toString(), moved.toString()).exits(0);
        Path link = Files.createSymbolicLink(folder.resolve("link"), moved.resolve("bin/tornado"));
        Launch.of(Map.of(), link, "-J-Xlog:class+load", "--devices").exits(0)
                .prints("Tornado device=0:0").prints("moved").omits(sdk().toString());
        Launch.of(Map.of("JAVA_HOME", ""), Path.of("bash"), "-uec",
                        ". \"$0/setvars.sh\"; echo \"$TORNADOVM_HOME\"; type -P tornado; test -d \"$JAVA_HOME\"",
                        moved.toString())
                .exits(0).prints(moved.toRealPath() + "\n" + moved.toRealPath().resolve("bin/tornado"));
        Launch.java("@" + moved.resolve("tornado-argfile"), "-Xlog:class+load", "-cp", samples(), ECHO).exits(0)
                .matches("IntArray source: .*moved");
    }

    @Test
    void refusesAnOldJdk() throws IOException {
        Files.createSymbolicLink(Files.createDirectory(folder.resolve("bin")).resolve("java"), Path.of("/bin/true"));
        Files.writeString(folder.resolve("release"), "JAVA_VERSION=\"17.0.2\"\n");
        Launch.of(Map.of("JAVA_HOME", folder.toString()), sdk().resolve("bin/tornado"), "--devices")
                .exits(2).prints("needs JDK 21 or later").prints("holds JDK 17");
    }

    @Test
    void namesAnUnknownBackend() {
        Map<String, String> environment = Map.of("TORNADO_BACKENDS", "abacus", "TORNADO_SIMULATE", "");
        Launch.of(environment, sdk().resolve("bin/tornado"), "--devices")
                .exits(1).prints("abacus").omits("\tat ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --threadInfo     | Usage: tornado
            --fast Main      | unknown option '--fast'
            --jvm            | --jvm needs a value
            -jar             | -jar needs a value
            --simulate= Main | needs an architecture
            --devices Main   | --devices runs no program
            --truffle=python | --truffle is not supported
            --enableProfiler loud Main | takes console or silent
            """)
    void refusesBadArguments(String arguments, String message) {
        tornado(arguments.split(" ")).exits(2).prints(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --size 0     | must be from 1 to
            --output     | --output needs a value
            /no/such.png | /no/such.png
            /dev/null    | is not a PNG
            """)
    void demoRefusesBadArguments(String arguments, String message) {
        tornado("-cp", sdk() + "/share/java/examples/*", DEMO, "--params", arguments).exits(2).prints(message);
    }
}
