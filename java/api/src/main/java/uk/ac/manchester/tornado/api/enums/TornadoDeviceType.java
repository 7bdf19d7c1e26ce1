package uk.ac.manchester.tornado.api.enums;

/** The kind of hardware behind a device. */
public enum TornadoDeviceType {
    /** Not known. */
    UNKNOWN,
    /** The platform's default kind. */
    DEFAULT,
    /** Processor cores. */
    CPU,
    /** A graphics processor. */
    GPU,
    /** A field-programmable gate array. */
    FPGA,
    /** Another kind of accelerator. */
    ACCELERATOR,
    /** A device that runs only its built-in kernels. */
    CUSTOM,
    /** Any kind. */
    ALL
}
