package uk.ac.manchester.tornado.internal;

/**
 * What a graph says about one object. Native code reads the fields by name.
 *
 * @param upload a {@code DataTransferMode}, or {@link #NO_UPLOAD} for an output
 */
record Transfer(Object object, int upload, boolean download, boolean consumed) {
    static final int NO_UPLOAD = -1;
}
