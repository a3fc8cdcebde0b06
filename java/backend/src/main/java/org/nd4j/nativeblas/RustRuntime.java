package org.nd4j.nativeblas;

/** The native library's process-wide settings. */
public final class RustRuntime {
    static {
        RustLibrary.load();
    }

    private RustRuntime() {
    }

    /** Returns the number of threads that one op may use. */
    public static native int threads();

    /** Sets the number of threads that one op may use. */
    public static native void setThreads(int count);

    /** Returns the library's version and a description of a GPU, or of the CPU if {@code gpu} is negative. */
    public static native String describe(int gpu);
}
