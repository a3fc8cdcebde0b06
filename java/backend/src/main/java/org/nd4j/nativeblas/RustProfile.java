package org.nd4j.nativeblas;

import java.io.IOException;

/**
 * The native methods behind {@code dev.nd4jrust.profile}. The loader itself calls some of them, so this class does not
 * load the library: its callers do.
 */
public final class RustProfile {
    private RustProfile() {
    }

    /** Starts a recording, given the bytes in use on the host and then on each GPU, and returns its number. */
    public static native long start(long[] bytesInUse);

    /** Stops a recording, and keeps its results. */
    public static native void stop(long recording);

    /** Stops a recording, and frees its results. */
    public static native void discard(long recording);

    /** Returns a recording's op table as JSON. */
    public static native String table(long recording);

    /** Writes a recording's timeline. */
    public static native void writeTrace(long recording, String path) throws IOException;

    /** Opens a region on this thread, and returns its number, or 0 if nobody would see it. */
    public static native long openRegion(String name);

    /** Closes a region and those inside it. */
    public static native void closeRegion(long region);

    /** Starts or stops keeping the latest calls with their arguments. */
    public static native void keepCalls(boolean enabled);

    /** Forgets the calls that are kept. */
    public static native void purgeCalls();

    /** Returns the calls that are kept as JSON. */
    public static native String calls();

    /** Opens a file that exists as a log for the rest of the process, and returns its number. */
    public static native long openLog(String path) throws IOException;

    /** Adds a line to a log. */
    public static native void note(long log, String text);

    /** Waits until a log is on the disk, and throws if any line could not be written. */
    public static native void syncLog(long log) throws IOException;

    /** Sets the log in which every op is noted, or none if it is 0. */
    public static native void setOpLog(long log);

    /** Returns the SVG for stacks in the folded format. */
    public static native byte[] flameGraph(String title, String folded) throws IOException;

    /** Loads and initialises a Kokkos tool. */
    public static native void startKokkosTool(String path, String arguments);

    /** Finalizes the Kokkos tool. */
    public static native void finishKokkosTool();
}
