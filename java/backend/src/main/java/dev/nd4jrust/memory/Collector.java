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
 * arrays hold. Both ways to serve the next array are dear: a collection takes milliseconds, and so does touching a few
 * megabytes of fresh pages. So growth is free while it reuses freed blocks, and once it needs fresh ones a collection
 * is asked for. The pool of blocks grows a step each time, until collections are rare or it has reached its bound.
 */
final class Collector {
    static final Cleaner CLEANER = Cleaner.create(Collector::newCleanerThread);

    private static final long MEBIBYTE = 1 << 20;

    /** What the native library keeps for reuse. */
    private static final long CACHE_BYTES = 512 * MEBIBYTE;

    private static final long STEP = 32 * MEBIBYTE;

    /** It fits in the cache, so that a loop that drops arrays touches no fresh pages. */
    static final long MOST_GROWTH =
            Math.max(64 * MEBIBYTE, Math.min(448 * MEBIBYTE, Runtime.getRuntime().maxMemory() / 2));

    /**
     * Growth below this never prompts a collection. A GPU makes arrays far faster than the JVM collects, and the host's
     * pages behind them are mostly never touched, so far more is free there. A GPU that fills up collects by itself.
     */
    private static final long LEAST_GROWTH = Gpus.IN_USE ? Math.max(MOST_GROWTH, Machine.MEMORY_BYTES / 8) : STEP;

    /** Collections are rare if they take less than one part in this many of the time. */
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

    /** A large heap is slow to collect, so off-heap memory may grow in proportion. */
    private static volatile long heapAllowance = NativeHeap.usedHeapBytes() / 2;

    /** The most growth since the last collection for which the cache has made way. */
    private static volatile long displacedBytes;

    private static volatile long freshBytesBefore;

    /** The time from which another collection counts as rare. */
    private static volatile long rareFrom = System.nanoTime();

    private Collector() {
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
        if (isDue()) {
            collectForGrowth();
        }
        long growth = NativeHeap.liveBytes() - SURVIVING_BYTES.get();
        if (growth > displacedBytes + STEP && growth <= MOST_GROWTH) {
            // Had the new blocks come from the cache, it would be this small already. The rest has unwanted sizes.
            displacedBytes = growth;
            RustMemory.shrinkCache(CACHE_BYTES - growth);
        }
    }

    private static boolean isDue() {
        long surviving = SURVIVING_BYTES.get();
        long growth = NativeHeap.liveBytes() - surviving;
        // What survives is collected again each time, so growth must be in proportion to it.
        if (growth <= Math.max(surviving, Math.max(LEAST_GROWTH, heapAllowance))) {
            return false;
        }
        long fresh = RustMemory.freshBytes() - freshBytesBefore;
        return growth > MOST_GROWTH || fresh > STEP || fresh > 0 && System.nanoTime() - rareFrom > 0;
    }

    private static synchronized void collectForGrowth() {
        if (isDue()) {
            // Many threads could otherwise drop blocks faster than the one cleaner frees them.
            awaitCleaner();
            collect();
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
        long start = System.nanoTime();
        System.gc();
        if (witness.get() != null) {
            collectByCommand();
        }
        rareFrom = start + TIME_SHARE * (System.nanoTime() - start);
        freshBytesBefore = RustMemory.freshBytes();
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
