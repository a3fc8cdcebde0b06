package org.nd4j.nativeblas;

import dev.nd4jrust.nativeops.DiagnosticCalls;
import dev.nd4jrust.nativeops.OldHalfCalls;

/**
 * This backend's {@code NativeOps}, with the methods that later versions of that interface add.
 *
 * <p>A method that fails returns null, zero or its failing status, and leaves the reason for {@link #lastErrorCode} and
 * {@link #lastErrorMessage}. The methods are in a chain of superclasses, a subject each.
 */
public final class Nd4jCpu extends DiagnosticCalls {
    /** Loads the native library. */
    public Nd4jCpu() {
        RustLibrary.load();
    }

    /**
     * The interface of release 0.9, under the name that it had there: a method for each element type, on raw memory
     * with 32-bit shape information and that release's op numbers.
     */
    public static final class NativeOps extends OldHalfCalls {
        /** Loads the native library. */
        public NativeOps() {
            RustLibrary.load();
        }
    }
}
