package org.nd4j.nativeblas;

/** GPUs and their memory. Addresses are not checked: this is for the backend's own use. */
public final class RustCuda {
    static {
        RustLibrary.load();
    }

    private RustCuda() {
    }

    /** Returns the number of GPUs, or throws if there is no driver. */
    public static native int count();

    /** Starts a GPU if it has not started, and returns a line about it. */
    public static native String describe(int gpu);

    /** Returns a GPU's compute capability, times ten. */
    public static native int capability(int gpu);

    /** Returns a GPU's free and total bytes. */
    public static native long[] memory(int gpu);

    /** Returns the number of copies to a GPU, their bytes, the number of copies from it, and their bytes. */
    public static native long[] transfers(int gpu);

    /** Waits until a GPU has done all its work. */
    public static native void synchronise(int gpu);

    /** Returns the address of a new block, or 0 if there is no memory for it. */
    public static native long allocate(int gpu, long bytes);

    /** Frees a block that {@link #allocate} returned for the same size, once earlier work is done with it. */
    public static native void free(int gpu, long address, long bytes);

    /** Clears a range of a GPU's memory. */
    public static native void zero(int gpu, long address, long bytes);

    /** Sets each byte in a range of a GPU's memory. */
    public static native void fill(int gpu, long address, long bytes, byte value);

    /** Copies within a GPU. The ranges may overlap. */
    public static native void copy(int gpu, long from, long to, long bytes);

    /** Copies from the host, whose bytes may change as soon as this returns. */
    public static native void upload(int gpu, long from, long to, long bytes);

    /** Waits for earlier work, and copies to the host. */
    public static native void download(int gpu, long from, long to, long bytes);
}
