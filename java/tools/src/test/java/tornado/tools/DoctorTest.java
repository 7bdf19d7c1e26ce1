package tornado.tools;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tornado.tools.Launch.tornado;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
    @TempDir
    Path folder;

    @Test
    void aWorkingSetUpIsDescribed() {
        assumeTrue(Launch.hasBackend("cuda"));
        tornado("doctor", "--simulate=sm_80").exits(0).matches("ok +JDK +2").matches("ok +Driver +simulated")
                .matches("ok +NVRTC .*compiling for compute_80: /.*libnvrtc").matches("ok +Cache +.* of 512 MB: /")
                .matches("ok +Device 0:0 .*\\(default\\)").prints("groups of up to 1024 threads")
                .prints("a test kernel gave the right answer").omits("broken");
    }

    @Test
    void anNvrtcThatCanMiscompileIsNamed() {
        assumeTrue(Launch.hasBackend("cuda"));
        tornado("doctor", "--simulate").exits(0)
                .matches("ok +NVRTC +((12\\.[89]|13\\.[01]),.*\\n.*known fault 6111901|(?!12\\.[89],|13\\.[01],)\\d)");
    }

    @Test
    void aDriverOrNvrtcThatFailsIsExplained() {
        assumeTrue(Launch.hasBackend("cuda"));
        tornado("doctor", "-Dtornado.cuda.driver=" + folder.resolve("absent.so")).exits(1).matches("broken +Driver")
                .prints("absent.so").prints("Correct or unset tornado.cuda.driver");
        tornado("doctor", "--simulate", "-Dtornado.cuda.nvrtc=" + folder).exits(0).matches("missing +NVRTC")
                .prints("Looked in").prints(folder.toString()).prints("Install the CUDA toolkit")
                .prints("Only hand-written CUDA C needs it").matches("ok +Device 0:0 .*\\n.*emitting PTX");
        tornado("doctor", "--simulate=sm_70", "-Dtornado.cuda.nvrtc=none").exits(1).matches("broken +NVRTC")
                .prints("PTX is emitted for sm_75 and later");
        tornado("doctor", "--simulate=sm_75", "-Dtornado.cuda.arch=sm_90").exits(1).matches("broken +NVRTC")
                .prints("which an sm_75 GPU cannot run");
    }

    @Test
    void aCacheThatFailsIsExplained() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        tornado("doctor", "-Dtornado.cache.dir=" + folder).exits(1)
                .matches("broken +Cache .*others must not be able to write").prints("tornado.cache.dir");
    }

    @Test
    void theJarIsTheDoctor() {
        assumeTrue(Launch.hasBackend("cuda"));
        jar("doctor", "--simulate=sm_80", "-Dtornado.backends=ptx").exits(0)
                .matches("ok +Device 0:0 .*\\n.*emitting PTX for compute_80").prints("Kernels can run.");
        jar("-Dtornado.checks=perhaps").exits(1).matches("broken +Options");
        jar("--fix").exits(2).prints("'--fix'");
    }

    private static Launch jar(String... arguments) {
        String jar = Launch.sdk().resolve("share/java/tornado/tornado-cuda.jar").toString();
        return Launch.of(Map.of(), Path.of(System.getProperty("java.home"), "bin/java"),
                Stream.concat(Stream.of("-jar", jar), Stream.of(arguments)).toArray(String[]::new));
    }

    @Test
    void itNeedsNeitherTheLibraryNorAJdk() {
        tornado("doctor", "-Dtornado.library.dir=" + folder).exits(1).matches("broken +Library")
                .prints(folder.resolve("libtornado-cuda.so").toString());
        Launch.of(Map.of("JAVA_HOME", folder.toString()), Launch.sdk().resolve("bin/tornado"), "doctor").exits(1)
                .matches("broken +JDK").prints("JAVA_HOME (" + folder + "): no JDK").prints("the PATH");
    }

    @Test
    void aBadOptionIsNamed() {
        tornado("doctor", "-Dtornado.checks=perhaps").exits(1).matches("broken +Options .*tornado.checks");
        tornado("doctor", "--fix").exits(2).prints("'--fix'");
        tornado("doctor", "--help").exits(0).prints("Usage: tornado doctor");
    }
}
