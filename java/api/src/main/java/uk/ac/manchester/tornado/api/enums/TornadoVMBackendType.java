package uk.ac.manchester.tornado.api.enums;

/** The programming interface through which a device is driven. */
public enum TornadoVMBackendType {
    /** OpenCL C. */
    OPENCL,
    /** Apple's Metal. */
    METAL,
    /** NVIDIA's PTX, emitted directly. */
    PTX,
    /** CUDA C, compiled by NVRTC. */
    CUDA,
    /** SPIR-V. */
    SPIRV,
    /** The host's own cores. */
    JAVA,
    /** A device that compiles but does not run. */
    VIRTUAL
}
