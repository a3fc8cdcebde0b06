package org.nd4j.nativeblas;

/** NumPy's file formats, in the native library. Handles and addresses are not checked: this is for the backend. */
public final class RustNpy {
    static {
        RustLibrary.load();
    }

    private RustNpy() {
    }

    /** Opens an npy file or an npz archive, and returns a handle to it. */
    public static native long openFile(String path, boolean archive);

    /** Opens an npy file that is in memory, and returns a handle to it. */
    public static native long openMemory(long address, long bytes);

    /** Returns the name of an archive's array, or null if the index is past the last. */
    public static native String name(long source, int index);

    /** Returns an array's type code, its order, and then its shape. */
    public static native long[] describe(long source, int index);

    /** Reads an array's elements to an address. */
    public static native void read(long source, int index, long address, long bytes);

    /** Releases a handle. */
    public static native void close(long source);

    /** Returns what precedes the elements of a row-major array in an npy file. */
    public static native byte[] header(int type, long[] shape);
}
