package org.nd4j.nativeblas;

/** What {@code Nd4jCpu} needs of the native library beside ops, memory and npy. Events are not checked. */
public final class RustNativeOps {
    static {
        RustLibrary.load();
    }

    private RustNativeOps() {
    }

    /** Checks shape information, and returns its type's code and the number of elements that the array spans. */
    public static native long[] decodeShape(long[] info);

    /** Returns a generator's non-negative int at an index. */
    public static native int intAt(long root, long node, long index);

    /** Returns a generator's non-negative long at an index. */
    public static native long longAt(long root, long node, long index);

    /** Returns a generator's float in [0, 1) at an index. */
    public static native float floatAt(long root, long node, long index);

    /** Returns a new event of a GPU. */
    public static native long createEvent(int gpu);

    /** Has an event happen when the work that is now queued on its GPU is done. */
    public static native void recordEvent(long event);

    /** Waits until an event has happened. */
    public static native void awaitEvent(long event);

    /** Frees an event. */
    public static native void destroyEvent(long event);
}
