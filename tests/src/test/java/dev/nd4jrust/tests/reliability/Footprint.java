package dev.nd4jrust.tests.reliability;

import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.factory.Nd4j;

/** Measures this process's memory. */
public final class Footprint {
    private static final long CLEANER_MILLIS = 50;

    private Footprint() {
    }

    /** Returns the resident memory, less mapped files. */
    public static long residentMegabytes() {
        return Pointer.physicalBytes() >> 20;
    }

    /** Returns what arrays and workspaces hold once collections free no more. */
    public static long settledOffHeapMegabytes() throws InterruptedException {
        long held = Long.MAX_VALUE;
        long before;
        do {
            before = held;
            System.gc();
            Thread.sleep(CLEANER_MILLIS);
            held = Nd4j.getMemoryManager().allocatedMemory(0);
        } while (held < before);
        return held >> 20;
    }
}
