package uk.ac.manchester.tornado.api.enums;

/** When a task graph copies an object between the host and the device. */
public class DataTransferMode {
    /** Copies to the device once; later changes on the host are not seen. */
    public static final int FIRST_EXECUTION = 0;

    /** Copies at each execution. */
    public static final int EVERY_EXECUTION = 1;

    /** Copies only when the program asks for it. */
    public static final int UNDER_DEMAND = 2;

    /** Creates an instance, which has no state. */
    public DataTransferMode() {
    }
}
