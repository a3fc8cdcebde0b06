package org.nd4j.nativeblas;

/** The native methods of the op path. A frame is a call written out as {@code rust/jni/src/frame.rs} describes. */
public final class RustOps {
    static {
        RustLibrary.load();
    }

    private RustOps() {
    }

    /** Returns the handle of the op with this name or synonym, or 0 if there is none. */
    public static native long named(String name);

    /** Returns the handle of a numbered op, or 0 if there is none. */
    public static native long numbered(int family, int number);

    /**
     * Describes the public named ops, one a line, with tabs between the fields: the least numbers of inputs, outputs,
     * real arguments and integer arguments (-1 for any number), the name, then each synonym.
     */
    public static native String descriptors();

    /** Runs the call in a frame. */
    public static native void execute(long frame);

    /** Runs a call whose UTF8 elements index {@code strings}, and returns that table with the op's additions. */
    public static native String[] executeWithStrings(long frame, String[] strings);

    /**
     * Writes the outputs' types and shapes after the call in a frame, if they fit. {@code strings} may be null.
     *
     * @return the number of words that the frame needs for the call and the answer together
     */
    public static native int describeOutputs(long frame, String[] strings);

    /** Draws a non-negative int from the generator whose two state words lie at {@code state}. */
    public static native int nextInt(long state);

    /** Draws a non-negative long from the generator whose two state words lie at {@code state}. */
    public static native long nextLong(long state);

    /** Draws a float in [0, 1) from the generator whose two state words lie at {@code state}. */
    public static native float nextFloat(long state);
}
