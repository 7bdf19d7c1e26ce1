package uk.ac.manchester.tornado.api.enums;

/** The shape of a Tensor Core product, of an M x K matrix by a K x N one. */
public enum MMAShape {
    /** For 16-bit elements. */
    M16N8K16("m16n8k16"),
    /** For 8-bit elements. */
    M16N8K32("m16n8k32");

    private final String ptxName;

    MMAShape(String ptxName) {
        this.ptxName = ptxName;
    }

    /** {@return the shape as PTX instructions spell it} */
    public String getPtxName() {
        return ptxName;
    }
}
