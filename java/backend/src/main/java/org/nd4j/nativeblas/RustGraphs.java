package org.nd4j.nativeblas;

/** The native methods that turn a graph's op calls into a plan, and run it. {@code rust/graph} does the work. */
public final class RustGraphs {
    /** The kind of origin whose number counts the outputs of the recorded calls. */
    public static final int COMPUTED = 0;

    /** The kind of origin whose number counts the plan's inputs. */
    public static final int INPUT = 1;

    /** As {@link #INPUT}, for one that is expected to keep its values. */
    public static final int CONSTANT = 2;

    private static final int KIND_BITS = 2;

    static {
        RustLibrary.load();
    }

    private RustGraphs() {
    }

    /** Returns the code that says where an input of a call comes from. */
    public static int origin(int kind, int number) {
        return number << KIND_BITS | kind;
    }

    /** Returns the handle of a graph with no calls yet. */
    public static native long create();

    /**
     * Appends the call in a frame, and does not run it.
     *
     * @param origins for each input, its {@link #origin}
     * @param sharedGenerator whether the call draws from the generator that the plan's own call will have
     */
    public static native void record(long graph, long frame, int[] origins, boolean sharedGenerator);

    /** Ends the recording. The plan's outputs are the recorded outputs with these numbers. */
    public static native void plan(long graph, int[] results);

    /** Runs the plan on the arrays in a frame. Its one integer seeds the ops that have generators of their own. */
    public static native void run(long graph, long frame);

    /** Frees a graph. */
    public static native void free(long graph);
}
