package tornado.tools;

import java.util.Arrays;
import java.util.Locale;
import uk.ac.manchester.tornado.api.TornadoBackend;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/** {@code tornado --devices}. Scripts parse this listing, so its labels are TornadoVM's. */
public final class Devices {
    private static final String[] UNITS = {"B", "KB", "MB", "GB", "TB"};

    private Devices() {
    }

    /** Prints every device of every backend. */
    public static void main(String[] args) {
        try {
            print(TornadoRuntimeProvider.getTornadoRuntime());
        } catch (RuntimeException e) {
            System.err.println("tornado: " + e.getMessage());
            System.exit(1);
        }
    }

    /** The backend's and the device's index, as {@code B:D}. */
    static String id(TornadoDevice device) {
        return device.getBackendIndex() + ":" + device.getDeviceContext().getDeviceIndex();
    }

    static String name(TornadoDevice device) {
        return device.getTornadoVMBackend() + " -- " + device.getPhysicalDevice().getDeviceName();
    }

    private static void print(TornadoRuntime runtime) {
        String defaultId = id(runtime.getDefaultDevice());
        System.out.printf("%nNumber of Tornado drivers: %s%n", runtime.getNumBackends());
        for (int index = 0; index < runtime.getNumBackends(); index++) {
            TornadoBackend backend = runtime.getBackend(index);
            System.out.printf("Driver: %s%n", backend.getName());
            System.out.printf("  Total number of %s devices  : %s%n", backend.getName(), backend.getNumDevices());
            for (TornadoDevice device : backend.getAllDevices()) {
                print(device, id(device).equals(defaultId));
            }
        }
    }

    private static void print(TornadoDevice device, boolean isDefault) {
        long[] dimensions = device.getDeviceMaxWorkgroupDimensions();
        System.out.printf("  Tornado device=%s%s%n\t%s%n", id(device), isDefault ? "  (DEFAULT)" : "",
                device.getTornadoVMBackend() + " --  " + device);
        printLimit("Global Memory Size", size(device.getMaxGlobalMemory()));
        printLimit("Local Memory Size", size(device.getDeviceLocalMemorySize()));
        printLimit("Workgroup Dimensions", dimensions.length);
        printLimit("Total Number of Block Threads",
                Arrays.toString(device.getPhysicalDevice().getDeviceMaxWorkGroupSize()));
        printLimit("Max WorkGroup Configuration", Arrays.toString(dimensions));
        printLimit("Device OpenCL C version", device.getDeviceOpenCLCVersion());
        System.out.println();
    }

    private static void printLimit(String label, Object value) {
        System.out.println("\t\t" + label + ": " + value);
    }

    private static String size(long bytes) {
        double amount = bytes;
        int unit = 0;
        while (amount >= 1024 && unit < UNITS.length - 1) {
            amount /= 1024;
            unit++;
        }
        return String.format(Locale.ROOT, "%.1f %s", amount, UNITS[unit]);
    }
}
