package dev.nd4jrust.memory;

import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustMemory;

/**
 * Counts off-heap bytes on the host, and keeps them within two limits: one on the count, and one on the resident memory
 * of the whole process. The system would promise more than it has, and end the process when the pages are touched.
 */
public final class NativeHeap {
    /** No machine has this much, and sums of such sizes do not overflow. */
    private static final long MOST_BYTES = Long.MAX_VALUE >> 16;

    private static final long MOST_CREDIT = 256L << 20;
    private static final long RESIDENT_LIMIT = setting("maxphysicalbytes", "maxPhysicalBytes", true);
    private static final AtomicLong LIVE_BYTES = new AtomicLong();

    /** What may be allocated before the process is measured again, which takes microseconds. */
    private static final AtomicLong CREDIT = new AtomicLong();

    private static volatile long limit = setting("maxbytes", "maxBytes", false);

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
        CREDIT.set(0);
    }

    /** JavaCPP's defaults follow the heap, and do not bind nd4j-native's arrays: only a user's setting counts. */
    private static long setting(String name, String alias, boolean physical) {
        String prefix = "org.bytedeco.javacpp.";
        if (System.getProperty(prefix + name) == null && System.getProperty(prefix + alias) == null) {
            return 0;
        }
        return Math.max(physical ? Pointer.maxPhysicalBytes() : Pointer.maxBytes(), 0);
    }

    static long allocate(long bytes, boolean zeroed) {
        Collector.collectIfGrown();
        if (!reserve(bytes)) {
            throw exhausted(bytes);
        }
        long address = RustMemory.allocate(bytes, zeroed);
        if (address == 0) {
            LIVE_BYTES.addAndGet(-bytes);
            throw exhausted(bytes);
        }
        return address;
    }

    static void free(long address, long bytes) {
        RustMemory.free(address, bytes);
        LIVE_BYTES.addAndGet(-bytes);
    }

    /** Tells whether an op may have a large temporary, having made room if need be. Rust calls it by name. */
    static boolean admits(long bytes) {
        boolean fits = reserve(bytes);
        if (fits) {
            LIVE_BYTES.addAndGet(-bytes);
        }
        return fits;
    }

    /** As {@link Collector#makeRoom}, and gives what was freed back to the system. Rust calls it by name. */
    static boolean makeRoom(long failures) {
        boolean worthRetrying = Collector.makeRoom(failures);
        RustMemory.shrinkCache(0);
        return worthRetrying;
    }

    private static boolean reserve(long bytes) {
        if (bytes > MOST_BYTES || bytes > Collector.MOST_GROWTH && bytes > capacity() || isOverLimit(bytes)) {
            return false;
        }
        for (long failures = 1; !tryReserve(bytes); failures++) {
            if (!Collector.makeRoom(failures)) {
                return false;
            }
        }
        return true;
    }

    private static boolean tryReserve(long bytes) {
        long total = LIVE_BYTES.addAndGet(bytes);
        if (!isOverLimit(total) && (CREDIT.addAndGet(-bytes) >= 0 || renewCredit(total, bytes))) {
            return true;
        }
        LIVE_BYTES.addAndGet(-bytes);
        return false;
    }

    private static boolean isOverLimit(long total) {
        long most = limit;
        return most > 0 && total > most;
    }

    /** Tells whether the process has room for a request. Blocks that are kept for reuse yield to both limits. */
    private static boolean renewCredit(long total, long bytes) {
        long room = processRoom(total, bytes);
        if (room < 0) {
            RustMemory.shrinkCache(0);
            room = processRoom(total, bytes);
        }
        long most = limit;
        if (most > 0) {
            RustMemory.shrinkCache(most - total);
            room = Math.min(room, most - total);
        }
        CREDIT.set(Math.min(room / 4, MOST_CREDIT));
        return room >= 0;
    }

    /** Returns how much more the process could take after a request, which brings the count to {@code total}. */
    private static long processRoom(long total, long bytes) {
        if (RESIDENT_LIMIT == 0 && total <= Collector.MOST_GROWTH) {
            return Collector.MOST_GROWTH;
        }
        // An array that stays on a GPU takes addresses on the host, but no pages.
        long resident = Pointer.physicalBytes() + (Gpus.IN_USE ? 0 : bytes);
        // The count also has the pages that are promised and not yet touched.
        return Math.min(residentLimit() - resident, capacity() - total - usedHeapBytes());
    }

    private static long residentLimit() {
        return RESIDENT_LIMIT > 0 ? Math.min(RESIDENT_LIMIT, Machine.USABLE_BYTES) : Machine.USABLE_BYTES;
    }

    private static long capacity() {
        return residentLimit() + Machine.GPU_BYTES;
    }

    static long usedHeapBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static OutOfMemoryError exhausted(long bytes) {
        String onCount = limit > 0 ? ", and the limit (org.bytedeco.javacpp.maxbytes) is " + limit : "";
        String source = residentLimit() == RESIDENT_LIMIT
                ? "org.bytedeco.javacpp.maxphysicalbytes"
                : "the machine's or container's memory, less a margin";
        return new OutOfMemoryError("Cannot allocate " + bytes + " bytes off the heap: arrays hold " + liveBytes()
                + onCount + ". The process has " + Pointer.physicalBytes() + " resident, and may have "
                + residentLimit() + " (" + source + ")");
    }
}
