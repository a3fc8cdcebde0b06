package org.nd4j.nativeblas;

/** Host memory from the native library. Addresses are not checked: this is for the backend's own use. */
public final class RustMemory {
    static {
        RustLibrary.load();
    }

    private RustMemory() {
    }

    /** Returns the address of a new block, or 0 if there is no memory for it even after collections. */
    public static native long allocate(long bytes, boolean zeroed);

    /** Frees a block that {@link #allocate} returned for the same size. */
    public static native void free(long address, long bytes);

    /** Returns the bytes that have ever been taken from the system because no block of their size was kept. */
    public static native long freshBytes();

    /** Gives blocks that are kept for reuse back to the system, until at most {@code bytes} are left. */
    public static native void shrinkCache(long bytes);

    /** Names the class whose static methods {@code admits} and {@code makeRoom} native allocators consult. */
    public static native void setOwner(Class<?> heap);

    /** Clears a range of memory. */
    public static native void zero(long address, long bytes);

    /** Maps a whole file for reading and writing, and returns a handle to the mapping. */
    public static native long map(String path);

    /** Returns the address of a mapping's first byte. */
    public static native long mappedAddress(long mapping);

    /** Ends a mapping. */
    public static native void unmap(long mapping);
}
