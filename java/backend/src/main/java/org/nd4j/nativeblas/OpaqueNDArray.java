package org.nd4j.nativeblas;

import org.bytedeco.javacpp.Pointer;

/** The handle of an array: a data buffer with shape information and an offset. */
public final class OpaqueNDArray extends Pointer {
    /** Gives a handle this type. */
    public OpaqueNDArray(Pointer handle) {
        super(handle);
    }
}
