package tornado.fuzz;

import java.util.Locale;
import java.util.Map;

/** A device to test, and the environment that makes it a process's default. */
enum Device {
    CPU("cpu", ""), SIMULATOR("cuda", "sm_90"), PTX("ptx", "sm_90"), GPU("cuda", ""), GPU_PTX("ptx", ""),
    OPENCL("opencl", "");

    private final String backend;
    private final String simulated;

    Device(String backend, String simulated) {
        this.backend = backend;
        this.simulated = simulated;
    }

    void selectIn(Map<String, String> environment) {
        environment.put("TORNADO_BACKENDS", backend);
        environment.put("TORNADO_SIMULATE", simulated);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
