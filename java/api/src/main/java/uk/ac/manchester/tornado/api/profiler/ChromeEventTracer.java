package uk.ac.manchester.tornado.api.profiler;

import java.util.Map;
import java.util.Objects;

import uk.ac.manchester.tornado.internal.Trace;

/**
 * Adds a program's own spans to the trace of its plans, which Perfetto opens. Times are those of
 * {@link System#nanoTime()}. Nothing is written unless {@value #CHROME_EVENT_TRACER_ENABLED_KEY} is true.
 */
public class ChromeEventTracer {
    /** The property that turns the trace on. */
    public static final String CHROME_EVENT_TRACER_ENABLED_KEY = "tornado.chrome.event.tracer.enabled";

    /** The property that names the trace's file. */
    public static final String CHROME_EVENT_TRACER_FILENAME_KEY = "tornado.chrome.event.tracer.filename";

    /** What {@link #getChromeEventTracerFileName()} gave when this class was loaded. */
    public static final String CHROME_EVENT_TRACER_FILENAME = getChromeEventTracerFileName();

    /**
     * Work that has a result.
     *
     * @param <T> the result's type
     */
    public interface Builder<T> {
        /** {@return the result, after doing the work} */
        T build();
    }

    /** Creates an object with no state: the trace belongs to the process. */
    public ChromeEventTracer() {
    }

    /** {@return a new instance} */
    public static ChromeEventTracer create() {
        return new ChromeEventTracer();
    }

    /** {@return the name of the trace's file} */
    public static String getChromeEventTracerFileName() {
        return System.getProperty(CHROME_EVENT_TRACER_FILENAME_KEY,
                Objects.requireNonNullElse(System.getenv("TORNADO_CHROME_EVENT_TRACER_FILENAME"), "chrome.json"));
    }

    /** {@return whether the trace is on} */
    public static boolean isEnabled() {
        return Trace.isOn();
    }

    /** {@return the same as {@link #isEnabled()}} */
    public static boolean isChromeEventTracerEnabled() {
        return isEnabled();
    }

    /** Adds a copy to a device. */
    public static void enqueueWriteIfEnabled(String tag, long bytes, long startNs, long endNs) {
        Trace.add(tag, "upload", startNs, endNs, bytes);
    }

    /** Adds a copy from a device. */
    public static void enqueueReadIfEnabled(String tag, long bytes, long startNs, long endNs) {
        Trace.add(tag, "download", startNs, endNs, bytes);
    }

    /** Adds a kernel. */
    public static void enqueueNDRangeKernelIfEnabled(String tag, long startNs, long endNs) {
        Trace.add(tag, "kernel", startNs, endNs, 0);
    }

    /** Adds a task. */
    public static void enqueueTaskIfEnabled(String tag, long startNs, long endNs) {
        Trace.add(tag, "task", startNs, endNs, 0);
    }

    /** Runs the work, and adds a span for it, even if it throws. */
    public static void trace(String tag, Runnable work) {
        trace(tag, () -> {
            work.run();
            return null;
        });
    }

    /** Runs the work, adds a span for it, even if it throws, and returns its result. */
    public static <T> T trace(String tag, Builder<T> work) {
        long start = System.nanoTime();
        try {
            return work.build();
        } finally {
            Trace.add(tag, "trace", start, System.nanoTime(), 0);
        }
    }

    /** Adds the three stages of an OpenCL event. {@code details} may be null, and is shown in their names. */
    public static void opencltimes(int id, long queuedNs, long submitNs, long startNs, long endNs,
            Map<String, ?> details) {
        String event = "event " + id + (details == null ? "" : " " + details);
        Trace.add(event, "queued", queuedNs, submitNs, 0);
        Trace.add(event, "submitted", submitNs, startNs, 0);
        Trace.add(event, "running", startNs, endNs, 0);
    }
}
