package dev.nd4jrust.nativeops;

import dev.nd4jrust.memory.RawMemory;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.IdentityHashMap;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/**
 * Makes pointers of the Java arrays and NIO buffers that some overloads take, for the length of one call. What lies on
 * the heap is copied off it, and back when this is closed.
 */
final class Staging implements AutoCloseable {
    /** An array that is passed twice is copied once, so that a call in place stays one. */
    private final Map<Object, Pointer> copies = new IdentityHashMap<>();

    /** Takes null, a pointer, a buffer from its position to its limit, or an array of primitives. */
    Pointer of(Object memory) {
        if (memory == null || memory instanceof Pointer) {
            return (Pointer) memory;
        }
        if (!(memory instanceof Buffer)) {
            return copies.computeIfAbsent(memory, Staging::copy);
        }
        Buffer buffer = (Buffer) memory;
        int width = RawMemory.elementBytes(buffer);
        Pointer whole = buffer.isDirect() ? new Pointer(buffer) : of(buffer.array());
        long start = (buffer.isDirect() ? 0 : buffer.arrayOffset()) + buffer.position();
        return CallerMemory.pointer(whole.address() + start * width).capacity((long) buffer.remaining() * width);
    }

    /** Takes a table of pointers, or else the one pointer of a table. */
    Pointer table(Object memory) {
        if (memory == null || memory instanceof PointerPointer) {
            return (Pointer) memory;
        }
        return of(new long[] {RawMemory.addressOf(of(memory))});
    }

    private static Pointer copy(Object array) {
        long bytes = bytes(array);
        Pointer copy = OwnedMemory.allocate(bytes);
        RawMemory.copyFromArray(array, copy.address(), bytes);
        return copy;
    }

    private static long bytes(Object array) {
        return (long) Array.getLength(array) * RawMemory.elementBytes(array);
    }

    @Override
    public void close() {
        copies.forEach((array, copy) -> {
            RawMemory.copyToArray(copy.address(), array, bytes(array));
            OwnedMemory.free(copy);
        });
    }
}
