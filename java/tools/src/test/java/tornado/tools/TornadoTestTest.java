package tornado.tools;

import static tornado.tools.Launch.tornadoTest;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledIfEnvironmentVariable(named = Launch.SDK_VARIABLE, matches = ".+")
class TornadoTestTest {
    @Test
    void reportsEveryOutcomeOfJUnit5() {
        tornadoTest("-V", "tornado.samples.Jupiter").exits(1)
                .prints("Test: class tornado.samples.Jupiter")
                .matches("Running test: bailOutIsOff .*\\[PASS]")
                .matches("Running test: fails .*\\[FAILED]\\s.*expected: <1> but was: <2>\\s+at .*Jupiter.java:\\d+")
                .matches("Running test: assumes .*\\[UNSUPPORTED]\\s.*needs a quantum device")
                .prints("Test ran: 5, Failed: 1, Unsupported: 1")
                .prints("Failed: tornado.samples.Jupiter#fails");
    }

    @Test
    void passesOptionsToJUnit4Tests() {
        tornadoTest("--ea", "--jvm=-Dfirst=true -Dsecond=true", "--device", "0:0", "tornado.samples.Vintage").exits(0)
                .prints("Test ran: 3, Failed: 0, Unsupported: 1").omits("Running test");
        tornadoTest("tornado.samples.Vintage").exits(1).prints("Test ran: 3, Failed: 2").prints("assertions are off")
                .prints("Failed: tornado.samples.Vintage#needsAssertions");
    }

    @Test
    void selectsMethods() {
        tornadoTest("--ea", "tornado.samples.Jupiter#takesParameters", "tornado.samples.Vintage#needsAssertions")
                .exits(0).prints("Test ran: 3, Failed: 0, Unsupported: 0");
    }

    @Test
    void selectsPackages() {
        tornadoTest("tornado.samples").exits(1).prints("Test ran: 9, Failed: 4, Unsupported: 2");
    }

    @Test
    void failsWhenSetUpFails() {
        tornadoTest("tornado.samples.BrokenSetUp").exits(1).prints("no fixture").prints("Failed: 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            tornado.samples.Missing                      | no test matches 'tornado.samples.Missing'
            tornado.samples.Jupiter#missing              | no test matches 'tornado.samples.Jupiter#missing'
            tornado.samples.Echo                         | no test matches 'tornado.samples.Echo'
            "#fails"                                     | names no class
            -cp /no/such/folder                          | no test is in /no/such/folder
            --device first tornado.samples.Jupiter       | first
            --device 0:99 tornado.samples.Jupiter        | 99
            --device                                     | --device needs a value
            --fast                                       | unknown option '--fast'
            """)
    void refusesBadArguments(String arguments, String message) {
        tornadoTest(arguments.split(" ")).exits(2).prints(message).omits("Test ran").omits("\tat ");
    }
}
