package org.nd4j.nativeblas;

/** The table of cuDNN's calls in the native library. */
final class RustDnn {
    static {
        RustLibrary.load();
    }

    private RustDnn() {
    }

    /** Returns a line for each call: its name, its outcome's letter and its parameters' letters. */
    static native String table();

    /**
     * Runs a call on a {@link CudnnFrame}'s words, and leaves its status or its number in the first.
     *
     * @return why it failed, or else the text that it gives, or else null
     */
    static native String run(int call, int gpu, long[] frame, int recordsEnd, int end, Object[] hosts);

    /** Binds a static native method that has a call's parameters, so that it goes to the receiver's {@code forward}. */
    static native void bind(Class<?> receiver, Class<?> owner, String name, String descriptor, int call);
}
