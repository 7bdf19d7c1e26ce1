package tornado.tools;

import java.util.ArrayList;
import java.util.List;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherFactory;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** The Java half of {@code tornado-test}. */
public final class TestRunner {
    private static final String SCAN_OPTION = "--scan=";

    private TestRunner() {
    }

    /** Takes {@code --verbose}, {@code --scan=CLASS_PATH}, and names of classes, methods and packages. */
    public static void main(String[] args) {
        int status;
        try {
            status = run(args) ? 0 : 1;
        } catch (RuntimeException | LinkageError e) {
            System.err.println("tornado-test: " + e.getMessage());
            for (Throwable cause = e.getCause(); cause != null; cause = cause.getCause()) {
                System.err.println("  caused by " + cause);
            }
            status = 2;
        }
        // A test may have left a thread running.
        System.exit(status);
    }

    private static boolean run(String[] args) {
        TornadoDevice device = TornadoRuntimeProvider.getTornadoRuntime().getDefaultDevice();
        System.out.println("Device: " + Devices.id(device) + " " + Devices.name(device));

        // Everything is discovered first, so that a mistyped name shows before a long run and not after it.
        Launcher launcher = LauncherFactory.create();
        List<TestPlan> plans = new ArrayList<>();
        boolean verbose = false;
        for (String argument : args) {
            if (argument.equals("--verbose")) {
                verbose = true;
            } else if (argument.startsWith(SCAN_OPTION)) {
                plans.add(Discovery.onPath(launcher, argument.substring(SCAN_OPTION.length())));
            } else {
                plans.add(Discovery.named(launcher, argument));
            }
        }

        Report report = new Report(System.out, verbose);
        for (TestPlan plan : plans) {
            launcher.execute(plan, report, new PropertyGuard());
        }
        return report.finish();
    }
}
