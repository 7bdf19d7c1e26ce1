package uk.ac.manchester.tornado.api;

/** How the devices are tried when a program looks for the best one. No method of the API takes it. */
public enum DRMode {
    /** One after another. */
    SERIAL,
    /** All at once. */
    PARALLEL
}
