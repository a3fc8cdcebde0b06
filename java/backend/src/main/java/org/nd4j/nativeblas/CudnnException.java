package org.nd4j.nativeblas;

/** A failure of one of cuDNN's calls. The message gives the status, the call and the cause. */
public final class CudnnException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Status status;

    CudnnException(Status status, String cause) {
        super("CUDNN_STATUS_" + status + ": " + cause);
        this.status = status;
    }

    /** Returns the status that cuDNN has for this failure. */
    public Status status() {
        return status;
    }

    /** cuDNN's statuses, in the order of their codes. */
    public enum Status {
        SUCCESS, NOT_INITIALIZED, ALLOC_FAILED, BAD_PARAM, INTERNAL_ERROR, INVALID_VALUE, ARCH_MISMATCH, MAPPING_ERROR,
        EXECUTION_FAILED, NOT_SUPPORTED
    }
}
