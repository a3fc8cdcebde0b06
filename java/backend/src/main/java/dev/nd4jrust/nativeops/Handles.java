package dev.nd4jrust.nativeops;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.bytedeco.javacpp.Pointer;

/**
 * The table behind every opaque pointer that {@code NativeOps} hands out.
 *
 * <p>A handle's address is a tag and a serial number. No memory has such an address, and no number is used twice, so a
 * stale handle can never stand for a newer object. The object's class is the handle's kind.
 */
public final class Handles {
    private static final int TAG_SHIFT = 52;
    private static final long TAG = 0x4e4;
    private static final AtomicLong LAST = new AtomicLong(TAG << TAG_SHIFT);
    private static final Map<Long, Object> OBJECTS = new ConcurrentHashMap<>();
    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();

    private Handles() {
    }

    /** Returns a handle that lasts as long as the object, and that callers cannot delete. */
    public static Pointer lend(Object object) {
        for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
            OBJECTS.remove(((Loan) gone).handle);
        }
        long handle = LAST.incrementAndGet();
        OBJECTS.put(handle, new Loan(object, handle));
        return CallerMemory.pointer(handle);
    }

    /** Returns a handle that keeps the object until it is removed. */
    static Pointer add(Object object) {
        long handle = LAST.incrementAndGet();
        OBJECTS.put(handle, object);
        Lifecycle.handleAdded(handle, object);
        return CallerMemory.pointer(handle);
    }

    static boolean isHandle(long address) {
        return address >>> TAG_SHIFT == TAG && address <= LAST.get();
    }

    static <T> T get(Pointer handle, Class<T> kind) {
        long address = handle == null ? 0 : handle.address();
        Object entry = OBJECTS.get(address);
        Object object = entry instanceof Loan ? ((Loan) entry).get() : entry;
        if (kind.isInstance(object)) {
            return kind.cast(object);
        }
        if (object != null) {
            throw refusal(address, kind, "is of kind " + object.getClass().getSimpleName());
        }
        if (address == 0) {
            throw refusal(address, kind, "is null");
        }
        throw refusal(address, kind, isHandle(address) ? "has been deleted" : "did not come from this library");
    }

    /** Ends a handle, and returns its object. A null handle gives null, since C lets a null pointer be deleted. */
    static <T> T remove(Pointer handle, Class<T> kind) {
        if (Pointer.isNull(handle)) {
            return null;
        }
        if (isHandle(handle.address()) && !OBJECTS.containsKey(handle.address())) {
            Lifecycle.deletedAgain(kind);
        }
        T object = get(handle, kind);
        if (OBJECTS.get(handle.address()) instanceof Loan) {
            throw refusal(handle.address(), kind, "belongs to another object, and cannot be deleted");
        }
        if (OBJECTS.remove(handle.address()) == null) {
            throw refusal(handle.address(), kind, "has been deleted");
        }
        Lifecycle.handleRemoved(handle.address(), kind);
        return object;
    }

    /** Ends a handle that was lent, while its object may still be reachable. */
    static void recall(Pointer handle) {
        OBJECTS.remove(handle.address());
    }

    private static IllegalArgumentException refusal(long address, Class<?> kind, String problem) {
        return new IllegalArgumentException(
                "a handle of kind " + kind.getSimpleName() + " is needed, but 0x" + Long.toHexString(address) + " "
                        + problem);
    }

    private static final class Loan extends WeakReference<Object> {
        private final long handle;

        Loan(Object object, long handle) {
            super(object, COLLECTED);
            this.handle = handle;
        }
    }
}
