package tornado.benchmarks.suite;

import java.util.Locale;

/** A benchmark, as a constant of one of the enums that list them. */
public interface Entry {
    /** The constant's name. */
    String name();

    /** Makes the data. */
    Workload create(Scale scale);

    /** The name on the command line, in the tables and of the twins' functions. */
    default String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Where its native twins are under the resource folder {@code twins}, without {@code .c} or {@code .cu}. */
    default String twin() {
        return id();
    }
}
