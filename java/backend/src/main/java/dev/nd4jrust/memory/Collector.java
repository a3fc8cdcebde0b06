package dev.nd4jrust.memory;

import java.lang.management.ManagementFactory;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;
import org.nd4j.nativeblas.RustMemory;

/**
 * Decides when the JVM collects for the sake of off-heap memory.
 *
 * <p>An array is a few small objects to the JVM, which therefore sees no reason to collect however much memory dropped
 * arrays hold. So a collection is asked for when memory has grown by an allowance, or has doubled if that is more. The
 * allowance starts small, and doubles while collections take a noticeable share of the time.
 */
final class Collector {
    static final Cleaner CLEANER = Cleaner.create(Collector::newCleanerThread);

    private static final long MEBIBYTE = 1 << 20;

    /** What the native library keeps for reuse. */
    private static final long CACHE_BYTES = 512 * MEBIBYTE;

    private static final long CACHE_STEP = 32 * MEBIBYTE;

    /** It fits in the cache, so that a loop that drops arrays touches no fresh pages. */
    static final long MOST_ALLOWANCE =
            Math.max(64 * MEBIBYTE, Math.min(448 * MEBIBYTE, Runtime.getRuntime().maxMemory() / 2));

    /** Collections may take one part in this many of the time before the allowance grows. */
    private static final int TIME_SHARE = 64;

    /** The second collection finds what the first one's cleaning let go of. */
    private static final int FEWEST_RETRIES = 2;

    private static final int MOST_RETRIES = 8;
    private static final long CLEANER_START_MILLIS = 100;
    private static final int MOST_CLEANER_POLLS = 5000;

    /** The bytes that were held at the last collection, and still are. */
    private static final AtomicLong SURVIVING_BYTES = new AtomicLong();

    private static volatile Thread cleanerThread;
    private static volatile int collections;
    private static volatile long allowance = firstAllowance();

    /** A large heap is slow to collect, so off-heap memory may grow in proportion. */
    private static volatile long heapAllowance;

    /** The most growth since the last collection for which the cache has made way. */
    private static volatile long displacedBytes;

    private static long lastCollectionEnd = System.nanoTime();

    private Collector() {
    }

    /**
     * A GPU makes arrays far faster than the JVM collects, and the host's pages behind them are mostly never touched.
     * So more growth is free there. A GPU that fills up first collects by itself.
     */
    private static long firstAllowance() {
        return Gpus.IN_USE ? Math.max(MOST_ALLOWANCE, Machine.MEMORY_BYTES / 8) : MOST_ALLOWANCE / 4;
    }

    /** Returns the number of collections so far, which a block notes when it is made. */
    static int collections() {
        return collections;
    }

    static void noteFreed(long bytes, int collectionsWhenMade) {
        if (collectionsWhenMade != collections) {
            SURVIVING_BYTES.addAndGet(-bytes);
        }
    }

    static void collectIfGrown() {
        if (hasGrown()) {
            collectForGrowth();
        }
        long growth = NativeHeap.liveBytes() - SURVIVING_BYTES.get();
        if (growth > displacedBytes + CACHE_STEP && growth <= MOST_ALLOWANCE) {
            // Had the new blocks come from the cache, it would be this small already. The rest has unwanted sizes.
            displacedBytes = growth;
            RustMemory.shrinkCache(CACHE_BYTES - growth);
        }
    }

    private static boolean hasGrown() {
        long surviving = SURVIVING_BYTES.get();
        return NativeHeap.liveBytes() - surviving > Math.max(surviving, Math.max(allowance, heapAllowance));
    }

    private static synchronized void collectForGrowth() {
        if (!hasGrown()) {
            return;
        }
        // Many threads could otherwise drop blocks faster than the one cleaner frees them.
        awaitCleaner();
        long previousEnd = lastCollectionEnd;
        long start = System.nanoTime();
        collect();
        if ((lastCollectionEnd - start) * TIME_SHARE > start - previousEnd && allowance < MOST_ALLOWANCE) {
            allowance = Math.min(2 * allowance, MOST_ALLOWANCE);
        }
    }

    /**
     * Frees what is unreachable after a request has failed {@code failures} times, and tells whether it is worth
     * another try. This is the one policy for arrays and temporaries, on the host and on GPUs.
     */
    static synchronized boolean makeRoom(long failures) {
        if (failures > MOST_RETRIES) {
            return false;
        }
        long before = NativeHeap.liveBytes();
        collect();
        awaitCleaner();
        return failures <= FEWEST_RETRIES || SURVIVING_BYTES.get() < before;
    }

    /** Collects, and waits until the cleaner has begun on what was found, so that the memory can be used again. */
    private static void collect() {
        CountDownLatch cleaning = new CountDownLatch(1);
        CLEANER.register(new Object(), cleaning::countDown);
        WeakReference<Object> witness = new WeakReference<>(new Object());
        collections++;
        displacedBytes = 0;
        SURVIVING_BYTES.set(NativeHeap.liveBytes());
        System.gc();
        if (witness.get() != null) {
            collectByCommand();
        }
        lastCollectionEnd = System.nanoTime();
        heapAllowance = NativeHeap.usedHeapBytes() / 2;
        // A thread that has been interrupted must wait too, and its caller must still learn of the interruption.
        boolean interrupted = Thread.interrupted();
        try {
            cleaning.await(CLEANER_START_MILLIS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        keepInterruption(interrupted);
    }

    /** Does what {@code jcmd GC.run} does, which {@code -XX:+DisableExplicitGC} leaves working. */
    private static void collectByCommand() {
        try {
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcRun", null, null);
        } catch (JMException absent) {
            // Only this JVM's own collections free arrays, and the limits still hold.
        }
    }

    /** The cleaner waits with a timeout only when its queue is empty. */
    private static void awaitCleaner() {
        boolean interrupted = Thread.interrupted();
        int polls = 0;
        do {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        } while (cleanerThread.getState() != Thread.State.TIMED_WAITING && ++polls < MOST_CLEANER_POLLS);
        keepInterruption(interrupted);
    }

    private static void keepInterruption(boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static Thread newCleanerThread(Runnable work) {
        cleanerThread = new Thread(null, work, "nd4j-rust-cleaner", 0, false);
        cleanerThread.setContextClassLoader(null);
        return cleanerThread;
    }
}
