package uk.ac.manchester.tornado.api;

/** Options by their full names, such as {@code tornado.enable.fma}. A plan reads them when it is created. */
public interface TornadoSetting {
    /** {@return an option's value, or null if it is not set} */
    String getTornadoProperty(String name);

    /** {@return an option's value, or the default if it is not set} */
    String getTornadoProperty(String name, String defaultValue);

    /** Sets an option. */
    void setTornadoProperty(String name, String value);

    /** Takes from a properties file the options that are not set yet. */
    void loadTornadoProperty(String file);
}
