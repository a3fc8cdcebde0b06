package org.nd4j.nativeblas;

import dev.nd4jrust.memory.RawMemory;
import java.lang.reflect.Array;
import java.nio.Buffer;

/** The bytes of a primitive array or of a direct buffer, from some offset to its end. */
final class HostMemory {
    /** The array or the buffer. */
    final Object holder;

    final long offset;

    /** It is 0 if the offset lies outside. */
    final long bytes;

    private HostMemory(Object holder, long size, long offset) {
        boolean inside = offset >= 0 && offset <= size;
        this.holder = holder;
        this.offset = inside ? offset : 0;
        this.bytes = inside ? size - offset : 0;
    }

    /** Returns the memory of a primitive array. */
    static HostMemory ofArray(Object array, long offset) {
        return new HostMemory(array, (long) RawMemory.elementBytes(array) * Array.getLength(array), offset);
    }

    /** Returns the memory behind a buffer. As in JCuda, its position and its offset in an array do not count. */
    static HostMemory ofBuffer(Buffer buffer, long offset) {
        if (!buffer.isDirect()) {
            return ofArray(buffer.array(), offset);
        }
        return new HostMemory(buffer, (long) RawMemory.elementBytes(buffer) * buffer.capacity(), offset);
    }
}
