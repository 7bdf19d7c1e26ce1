package uk.ac.manchester.tornado.internal;

/** The numbers of a profile, in the order in which the native library gives them. */
public enum ProfileFigure {
    TOTAL_TIME, COMPILER_TIME, DRIVER_TIME, UPLOAD_TIME, DOWNLOAD_TIME, TRANSFER_DISPATCH_TIME, KERNEL_DISPATCH_TIME,
    KERNEL_TIME, UPLOADED_BYTES, DOWNLOADED_BYTES, DEVICE_BYTES
}
