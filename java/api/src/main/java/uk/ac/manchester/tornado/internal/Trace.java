package uk.ac.manchester.tornado.internal;

/** The trace file that the native library writes. */
public final class Trace {
    private Trace() {
    }

    /** {@return whether {@code tornado.chrome.event.tracer.enabled} is set, as a property or in the environment} */
    public static boolean isOn() {
        return SystemSettings.INSTANCE.isOn("tornado.chrome.event.tracer.enabled");
    }

    /** Adds a span of the calling thread, with times from {@link System#nanoTime()}, if the trace is on. */
    public static void add(String name, String category, long start, long end, long bytes) {
        if (isOn()) {
            Platform.configure();
            Natives.trace(Platform.utf8(String.valueOf(name)), Platform.utf8(category), start, end, bytes);
        }
    }
}
