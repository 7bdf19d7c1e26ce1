package uk.ac.manchester.tornado.internal;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.TornadoTargetDevice;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoAPIException;
import uk.ac.manchester.tornado.api.exceptions.TornadoExecutionPlanException;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;
import uk.ac.manchester.tornado.internal.Toolbox.State;

/** {@code tornado doctor}, and the jar's main class. */
public final class Doctor {
    private static final String USAGE = """
            Usage: tornado doctor [--simulate[=ARCH]] [-Dname=value...]
                   java -jar tornado-cuda.jar [--simulate[=ARCH]] [-Dname=value...]

            Checks the JDK, the driver, NVRTC, the CPU device's compiler, OpenCL and the kernel cache, and runs a kernel
            on each device. For what is missing or broken, it says where it looked and how to mend it.
            The exit status is 1 if something is broken, or if there is no device.
            """;
    private static final String INDENT = " ".repeat(22);

    private int broken;

    private Doctor() {
    }

    /** Exits with 1 if something is broken. */
    public static void main(String[] args) {
        if (Arrays.stream(args).anyMatch(word -> word.equals("-h") || word.equals("--help"))) {
            System.out.print(USAGE);
            return;
        }
        for (String word : args) {
            take(word);
        }
        System.setProperty("tornado.recover.bailout", "false");
        Doctor doctor = new Doctor();
        doctor.examine();
        System.out.println(doctor.broken == 0 ? "\nKernels can run." : "\nThings to mend: " + doctor.broken);
        System.exit(doctor.broken == 0 ? 0 : 1);
    }

    /** The launcher has taken these already, and {@code java -jar} has not. */
    private static void take(String word) {
        String[] parts = word.split("=", 2);
        if (parts[0].equals("--simulate")) {
            System.setProperty("tornado.simulate", parts.length == 2 ? parts[1] : "sm_90");
        } else if (parts[0].matches("-D.+")) {
            System.setProperty(parts[0].substring(2), parts.length == 2 ? parts[1] : "");
        } else if (!word.equals("doctor")) {
            System.err.println("tornado doctor: unknown argument '" + word + "'; see --help");
            System.exit(2);
        }
    }

    private void examine() {
        print(State.GOOD, "JDK", Runtime.version() + ": " + System.getProperty("java.home"));
        try {
            for (Toolbox.Finding finding : Toolbox.examine()) {
                print(finding.state(), finding.subject(), finding.text());
            }
        } catch (TornadoAPIException e) {
            print(State.BROKEN, "Library", e.getMessage()
                    + "\nInstall the SDK or the jar again, or name the library's folder in tornado.library.dir.");
            return;
        } catch (RuntimeException e) {
            print(State.BROKEN, "Options", e.getMessage()
                    + "\nLook in -D, the environment and etc/tornado.properties.");
            return;
        }
        try {
            TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
            TornadoDevice standard = runtime.getDefaultDevice();
            for (int backend = 0; backend < runtime.getNumBackends(); backend++) {
                runtime.getBackend(backend).getAllDevices().forEach(device -> examine(device, device.equals(standard)));
            }
        } catch (RuntimeException e) {
            print(State.BROKEN, "Devices", e.getMessage());
        }
    }

    private void examine(TornadoDevice device, boolean isDefault) {
        TornadoTargetDevice facts = device.getPhysicalDevice();
        String text = """
                %s%s
                %s
                %d compute units, %d MB of memory, %d KB of shared memory for a group
                groups of up to %d threads, within %s
                """.formatted(facts.getDeviceName(), isDefault ? " (default)" : "", device.getDescription(),
                facts.getDeviceMaxComputeUnits(), device.getMaxGlobalMemory() >> 20,
                device.getDeviceLocalMemorySize() >> 10, facts.getDeviceMaxWorkGroupSize()[0],
                Arrays.toString(device.getDeviceMaxWorkgroupDimensions()));
        String subject = "Device " + device.getBackendIndex() + ":" + device.getDeviceContext().getDeviceIndex();
        String failure = tryKernel(device);
        print(failure == null ? State.GOOD : State.BROKEN, subject,
                text + (failure == null ? "a test kernel gave the right answer" : "a test kernel failed: " + failure));
    }

    static void square(int[] values) {
        for (@Parallel int i = 0; i < values.length; i++) {
            values[i] *= values[i];
        }
    }

    /** Returns what went wrong, or null. */
    private static String tryKernel(TornadoDevice device) {
        int[] values = IntStream.range(0, 1000).toArray();
        int[] expected = values.clone();
        square(expected);
        TaskGraph graph = new TaskGraph("doctor").task("square", Doctor::square, values)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, values);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.withDevice(device).execute();
        } catch (RuntimeException | TornadoExecutionPlanException e) {
            return e.getMessage();
        }
        return Arrays.equals(values, expected) ? null : "its answer is wrong";
    }

    private void print(State state, String subject, String text) {
        broken += state == State.BROKEN ? 1 : 0;
        String label = state == State.GOOD ? "ok" : state.name().toLowerCase(Locale.ROOT);
        System.out.printf("%-9s%-13s%s%n", label, subject, text.strip().replace("\n", "\n" + INDENT));
    }
}
