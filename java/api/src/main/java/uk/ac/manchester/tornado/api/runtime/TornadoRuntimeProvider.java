package uk.ac.manchester.tornado.api.runtime;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.internal.Platform;

/** The way to the backends, and to the options, which are system properties. */
public class TornadoRuntimeProvider {
    /** Creates an instance, which has no state. */
    public TornadoRuntimeProvider() {
    }

    /** {@return the backends of this process} */
    public static TornadoRuntime getTornadoRuntime() {
        return Platform.INSTANCE;
    }

    /** {@return a system property, or null} */
    public static String getProperty(String name) {
        return System.getProperty(name);
    }

    /** {@return a system property, or the default} */
    public static String getProperty(String name, String defaultValue) {
        return System.getProperty(name, defaultValue);
    }

    /** Sets a system property, for plans that are created afterwards. */
    public static void setProperty(String name, String value) {
        System.setProperty(name, value);
    }

    /** Takes from a properties file those that are not set yet. */
    public static void loadSettings(String file) {
        Properties settings = new Properties();
        try (Reader reader = Files.newBufferedReader(Path.of(file))) {
            settings.load(reader);
        } catch (IOException e) {
            throw new TornadoRuntimeException(e);
        }
        settings.forEach(System.getProperties()::putIfAbsent);
    }
}
