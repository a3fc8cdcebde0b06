package dev.nd4jrust.nativeops;

import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.GpuSide;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;

/** The host memory of this library whose addresses callers hold, so that a raw pointer into it can be checked. */
final class OwnedMemory {
    private static final ConcurrentNavigableMap<Long, Range> RANGES = new ConcurrentSkipListMap<>();

    private OwnedMemory() {
    }

    /** Returns memory that lasts until it is given to {@link #free}. */
    static Pointer allocate(long bytes) {
        return handOver(RustBuffer.allocate(DataType.INT8, bytes, false, null));
    }

    /** Returns the address of a new buffer, which lasts until it is given to {@link #free}. */
    static Pointer handOver(RustBuffer buffer) {
        return CallerMemory.pointer(add(buffer, true));
    }

    static void free(Pointer memory) {
        if (Pointer.isNull(memory)) {
            return;
        }
        Range range = RANGES.get(memory.address());
        if (range == null || !range.callerFrees || !RANGES.remove(memory.address(), range)) {
            throw new IllegalArgumentException("0x" + Long.toHexString(memory.address())
                    + " has been freed, or is no memory that this library left to its caller");
        }
        range.buffer.close();
    }

    /** Returns the address of a buffer, which stays allocated at least until it is withdrawn. */
    static long publish(RustBuffer buffer) {
        return add(buffer, false);
    }

    static void withdraw(long address) {
        RANGES.remove(address);
    }

    /** Returns the host's address of a buffer that the caller may read or write at any time. */
    static long share(RustBuffer buffer) {
        buffer.pin();
        GpuSide.sharedWithHost(buffer);
        return buffer.operandAddress();
    }

    /** The bytes from an address to the end of its block, or {@code Long.MAX_VALUE} if it lies in none. */
    static long room(long address) {
        Range range = find(address);
        return range == null ? Long.MAX_VALUE : range.end - address;
    }

    /** The buffer in which an address lies, or null. */
    static RustBuffer owner(long address) {
        Range range = find(address);
        return range == null ? null : range.buffer;
    }

    private static Range find(long address) {
        Map.Entry<Long, Range> below = RANGES.floorEntry(address);
        boolean inside = below != null && (address < below.getValue().end || address == below.getKey());
        return inside ? below.getValue() : null;
    }

    private static long add(RustBuffer buffer, boolean callerFrees) {
        long address = share(buffer);
        RANGES.put(address, new Range(buffer, address + buffer.length() * buffer.getElementSize(), callerFrees));
        return address;
    }

    private static final class Range {
        final RustBuffer buffer;
        final long end;
        final boolean callerFrees;

        Range(RustBuffer buffer, long end, boolean callerFrees) {
            this.buffer = buffer;
            this.end = end;
            this.callerFrees = callerFrees;
        }
    }
}
