package org.nd4j.nativeblas;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;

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
        Class<?> type = array.getClass().getComponentType();
        int width = Long.BYTES;
        if (type == byte.class || type == boolean.class) {
            width = Byte.BYTES;
        } else if (type == short.class || type == char.class) {
            width = Short.BYTES;
        } else if (type == int.class || type == float.class) {
            width = Integer.BYTES;
        }
        return new HostMemory(array, (long) width * Array.getLength(array), offset);
    }

    /** Returns the memory behind a buffer. As in JCuda, its position and its offset in an array do not count. */
    static HostMemory ofBuffer(Buffer buffer, long offset) {
        if (!buffer.isDirect()) {
            return ofArray(buffer.array(), offset);
        }
        int width = Long.BYTES;
        if (buffer instanceof ByteBuffer) {
            width = Byte.BYTES;
        } else if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) {
            width = Short.BYTES;
        } else if (buffer instanceof IntBuffer || buffer instanceof FloatBuffer) {
            width = Integer.BYTES;
        }
        return new HostMemory(buffer, (long) width * buffer.capacity(), offset);
    }
}
