package uk.ac.manchester.tornado.api.runtime;

import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.internal.Platform;
import uk.ac.manchester.tornado.internal.SystemSettings;

/** The way to the backends, and to the options, which are system properties. */
public class TornadoRuntimeProvider {
    /** Creates an instance, which has no state. */
    public TornadoRuntimeProvider() {
    }

    /** {@return the backends of this process} */
    public static TornadoRuntime getTornadoRuntime() {
        return Platform.INSTANCE;
    }

    /** {@return the same as {@link TornadoRuntime#isProfilerEnabled()}} */
    public static boolean isProfilerEnabled() {
        return getTornadoRuntime().isProfilerEnabled();
    }

    /** {@return the same as {@link TornadoRuntime#isPowerMonitoringEnabled()}} */
    public static boolean isPowerMonitoringEnabled() {
        return getTornadoRuntime().isPowerMonitoringEnabled();
    }

    /** {@return a system property, or null} */
    public static String getProperty(String name) {
        return SystemSettings.INSTANCE.getTornadoProperty(name);
    }

    /** {@return a system property, or the default} */
    public static String getProperty(String name, String defaultValue) {
        return SystemSettings.INSTANCE.getTornadoProperty(name, defaultValue);
    }

    /** Sets a system property, for plans that are created afterwards. */
    public static void setProperty(String name, String value) {
        SystemSettings.INSTANCE.setTornadoProperty(name, value);
    }

    /** Takes from a properties file those that are not set yet. */
    public static void loadSettings(String file) {
        SystemSettings.INSTANCE.loadTornadoProperty(file);
    }
}
