package uk.ac.manchester.tornado.internal;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

import uk.ac.manchester.tornado.api.exceptions.TornadoDeviceNotFound;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;

/** The GPU that Apache Spark has assigned to this thread's task. Spark is reached by reflection, if it is there. */
final class SparkAssignment {
    private static final Class<?> TASK_CONTEXT = findTaskContext();

    private SparkAssignment() {
    }

    /** Returns the address of the task's first GPU, or null outside a task that has one. */
    static String address() {
        try {
            Object task = TASK_CONTEXT == null ? null : TASK_CONTEXT.getMethod("get").invoke(null);
            if (task == null) {
                return null;
            }
            Object gpus = ((Map<?, ?>) TASK_CONTEXT.getMethod("resourcesJMap").invoke(task)).get("gpu");
            if (gpus == null) {
                return null;
            }
            Method addresses = gpus.getClass().getMethod("addresses");
            String[] all = (String[]) addresses.invoke(gpus);
            return all.length == 0 ? null : all[0];
        } catch (ReflectiveOperationException e) {
            throw new TornadoRuntimeException("Cannot ask Spark for the task's GPU: " + e);
        }
    }

    /** Returns the backend's and the device's index. The library has been configured. */
    static int[] locate(String address) {
        int ordinal = ordinalOf(address, System.getenv("CUDA_VISIBLE_DEVICES"));
        int count = 0;
        for (int backend = 0; Natives.backendName(backend) != null; backend++) {
            String name = new String(Natives.backendName(backend), StandardCharsets.UTF_8);
            if (name.equals("cuda") || name.equals("ptx")) {
                count = Natives.deviceCount(backend);
                if (ordinal >= 0 && ordinal < count) {
                    return new int[] {backend, ordinal};
                }
            }
        }
        throw new TornadoDeviceNotFound("Spark assigned the GPU '" + address + "' to this task, and it is not among "
                + "the " + count + " that this process can use. An address is an index, or an entry of "
                + "CUDA_VISIBLE_DEVICES. `tornado doctor` shows what is missing; tornado.device chooses another.");
    }

    /** CUDA numbers only the visible GPUs, while an address may be from before they were chosen. Gives -1 for none. */
    static int ordinalOf(String address, String visible) {
        List<String> entries = visible == null ? List.of() : Arrays.asList(visible.trim().split("\\s*,\\s*"));
        if (entries.contains(address)) {
            return entries.indexOf(address);
        }
        return address.matches("[0-9]{1,9}") ? Integer.parseInt(address) : -1;
    }

    private static Class<?> findTaskContext() {
        try {
            return Class.forName("org.apache.spark.TaskContext", false, SparkAssignment.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            return null;
        }
    }
}
