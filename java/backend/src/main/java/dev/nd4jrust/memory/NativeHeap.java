package dev.nd4jrust.memory;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustMemory;

/**
 * Counts off-heap bytes and keeps them bounded.
 *
 * <p>An array is a few small objects to the JVM, which therefore sees no reason to collect however much memory dropped
 * arrays hold. So a collection is asked for whenever the count has doubled since it was last at its lowest.
 */
public final class NativeHeap {
    static final Cleaner CLEANER = Cleaner.create(NativeHeap::newCleanerThread);
    static final int RETRIES = 8;

    private static final long MEBIBYTE = 1 << 20;
    private static final long HEAP_LIMIT = Runtime.getRuntime().maxMemory();

    /**
     * Growth below this never prompts a collection, which would cost more time than the memory is worth. It is at most
     * what the native library keeps for reuse, so that a loop that drops arrays touches no fresh pages.
     */
    private static final long FREE_GROWTH = Math.max(64 * MEBIBYTE, Math.min(448 * MEBIBYTE, HEAP_LIMIT / 2));

    /**
     * A GPU makes arrays far faster than the JVM collects, and the host's pages behind them are mostly never touched.
     * So more growth is free there. A GPU that fills up first collects by itself.
     */
    private static final long UNCOLLECTED_GROWTH =
            Gpus.IN_USE ? Math.max(FREE_GROWTH, Machine.MEMORY_BYTES / 8) : FREE_GROWTH;

    private static final long CLEANER_WAIT_MILLIS = 100;
    private static final int MOST_CLEANER_POLLS = 1000;
    private static final AtomicLong LIVE_BYTES = new AtomicLong();

    private static volatile Thread cleanerThread;
    private static volatile long lowestBytes;
    private static volatile long limit = configuredLimit();

    private NativeHeap() {
    }

    /** Returns the bytes that arrays and workspaces hold, including dropped ones that are not yet collected. */
    public static long liveBytes() {
        return LIVE_BYTES.get();
    }

    /** Returns the most bytes that may be held, or 0 if only the machine's or container's memory limits them. */
    public static long limit() {
        return limit;
    }

    /** Sets the most bytes that may be held. A value below 1 removes the limit. */
    public static void setLimit(long bytes) {
        limit = Math.max(bytes, 0);
    }

    /** JavaCPP's default, the size of the heap, does not bind nd4j-native's arrays: only a user's setting counts. */
    private static long configuredLimit() {
        boolean set = System.getProperty("org.bytedeco.javacpp.maxbytes") != null
                || System.getProperty("org.bytedeco.javacpp.maxBytes") != null;
        return set ? Math.max(Pointer.maxBytes(), 0) : 0;
    }

    static long allocate(long bytes, boolean zeroed) {
        if (hasGrown()) {
            collectIfGrown();
        }
        long address = tryAllocate(bytes, zeroed);
        for (int retry = 0; address == 0 && retry < RETRIES && allows(bytes); retry++) {
            collect();
            address = tryAllocate(bytes, zeroed);
        }
        if (address == 0) {
            String bound = limit > 0 ? ", and the limit (org.bytedeco.javacpp.maxbytes) is " + limit : "";
            throw new OutOfMemoryError(
                    "Cannot allocate " + bytes + " bytes off the heap: " + liveBytes() + " are in use" + bound);
        }
        return address;
    }

    static void free(long address, long bytes) {
        RustMemory.free(address, bytes);
        long live = LIVE_BYTES.addAndGet(-bytes);
        if (live < lowestBytes) {
            lowestBytes = live;
        }
    }

    private static long tryAllocate(long bytes, boolean zeroed) {
        if (!allows(bytes)) {
            return 0;
        }
        long address = allows(LIVE_BYTES.addAndGet(bytes)) ? RustMemory.allocate(bytes, zeroed) : 0;
        if (address == 0) {
            LIVE_BYTES.addAndGet(-bytes);
        }
        return address;
    }

    /** The system would promise more than it has, and end the process when the pages are touched. */
    private static boolean allows(long total) {
        if (limit > 0 && total > limit) {
            return false;
        }
        return total <= FREE_GROWTH || total <= Machine.MEMORY_BYTES + Machine.GPU_BYTES;
    }

    private static boolean hasGrown() {
        long lowest = lowestBytes;
        return liveBytes() - lowest > Math.max(UNCOLLECTED_GROWTH, lowest);
    }

    private static synchronized void collectIfGrown() {
        if (hasGrown()) {
            startCleaning();
        }
    }

    /**
     * Collects, and waits until the cleaner has freed all that was found. Rust calls it by name when an op cannot
     * allocate.
     */
    static void collect() {
        startCleaning();
        int polls = 0;
        do {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        } while (cleanerThread.getState() != Thread.State.TIMED_WAITING && ++polls < MOST_CLEANER_POLLS);
    }

    /** The cleaner waits with a timeout only when its queue is empty, which {@link #collect} watches for. */
    private static Thread newCleanerThread(Runnable work) {
        cleanerThread = new Thread(null, work, "nd4j-rust-cleaner", 0, false);
        cleanerThread.setContextClassLoader(null);
        return cleanerThread;
    }

    /** Collects, and waits until the cleaner has begun on what was found, so that the memory can be used again. */
    private static void startCleaning() {
        CountDownLatch cleaning = new CountDownLatch(1);
        CLEANER.register(new Object(), cleaning::countDown);
        System.gc();
        try {
            cleaning.await(CLEANER_WAIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        lowestBytes = liveBytes();
    }

    /** Apart, because loading the management classes would slow the start of every small program. */
    private static final class Machine {
        static final long MEMORY_BYTES =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalPhysicalMemorySize();

        /** An array that stays on a GPU takes addresses on the host, but no pages. */
        static final long GPU_BYTES = Gpus.IN_USE ? Gpus.count() * GpuHeap.of(Gpus.current()).totalBytes() : 0;
    }
}
