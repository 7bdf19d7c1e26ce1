package uk.ac.manchester.tornado.api.enums;

/** What the profiler does with its measurements. */
public enum ProfilerMode {
    /** Prints them after each execution. */
    CONSOLE,
    /** Only keeps them for the program to read. */
    SILENT
}
