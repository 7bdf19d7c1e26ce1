package uk.ac.manchester.tornado.api.common;

/** How a kernel uses an argument. */
public enum Access {
    /** Neither read nor written. */
    NONE(0b00),
    /** Only read. */
    READ_ONLY(0b01),
    /** Only written. */
    WRITE_ONLY(0b10),
    /** Read and written. */
    READ_WRITE(0b11);

    /** The access as a bit set, 1 for reading and 2 for writing, which is also its index in {@link #asArray()}. */
    public final byte position;

    Access(int position) {
        this.position = (byte) position;
    }

    /** {@return every access, indexed by its {@link #position}} */
    public static Access[] asArray() {
        return values();
    }
}
