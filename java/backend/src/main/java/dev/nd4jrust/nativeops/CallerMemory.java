package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.RawMemory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Reads what callers pass by pointer. A range is checked if its size is known: if the pointer has a limit, or lies in
 * {@link OwnedMemory}. Otherwise the caller is trusted. Each {@code name} is the argument's, for the error message.
 */
final class CallerMemory {
    private CallerMemory() {
    }

    /** A pointer to bytes, with no limit and no owner, such as native methods return. */
    static Pointer pointer(long address) {
        return new Pointer(new PagedPointer(address));
    }

    /** The bytes that are known to lie at a pointer, or {@code Long.MAX_VALUE}. */
    static long room(Pointer pointer) {
        long owned = OwnedMemory.room(RawMemory.addressOf(pointer));
        // ND4J gives a PagedPointer a limit in elements of a type that the pointer does not know.
        boolean limited = pointer.limit() > 0 && !(pointer instanceof PagedPointer);
        return limited ? Math.min(owned, (pointer.limit() - pointer.position()) * pointer.sizeof()) : owned;
    }

    /** The same memory with all that is known of its size as the limit, for code that looks only there. */
    static Pointer limited(Pointer pointer, String name) {
        checked(pointer, 1, 1, name);
        long room = room(pointer);
        return new KeepingPointer(pointer, RawMemory.addressOf(pointer), room == Long.MAX_VALUE ? 0 : room);
    }

    /** Returns the address of {@code count} elements. */
    static long checked(Pointer pointer, long count, int width, String name) {
        if (count < 0 || count > Long.MAX_VALUE / width) {
            throw new IllegalArgumentException(name + " cannot have " + count + " elements");
        }
        if (count == 0) {
            return 0;
        }
        if (Pointer.isNull(pointer)) {
            throw new IllegalArgumentException(name + " is null");
        }
        if (Handles.isHandle(pointer.address())) {
            throw new IllegalArgumentException(name + " must point to memory, but is a handle");
        }
        long room = room(pointer);
        if (count * width > room) {
            throw new IllegalArgumentException(name + " needs " + count * width + " bytes, but has " + room);
        }
        return RawMemory.addressOf(pointer);
    }

    static RustBuffer buffer(Pointer pointer, DataType type, long length, String name) {
        checked(pointer, length, type.width(), name);
        return RustBuffer.wrap(pointer, type, length);
    }

    static INDArray vector(Pointer pointer, DataType type, long length, String name) {
        return Form.packed(type, length).at(pointer, name);
    }

    static long[] longs(Pointer pointer, long count, String name) {
        long address = checked(pointer, count, Long.BYTES, name);
        long[] values = new long[Math.toIntExact(count)];
        RawMemory.copyToArray(address, values, count * Long.BYTES);
        Reference.reachabilityFence(pointer);
        return values;
    }

    /** Reads 32-bit integers. */
    static long[] ints(Pointer pointer, long count, String name) {
        long address = checked(pointer, count, Integer.BYTES, name);
        long[] values = new long[Math.toIntExact(count)];
        Arrays.setAll(values, index -> RawMemory.getInt(address + (long) index * Integer.BYTES));
        Reference.reachabilityFence(pointer);
        return values;
    }

    static double[] reals(Pointer pointer, DataType type, long count, String name) {
        return count == 0 ? new double[0] : buffer(pointer, type, count, name).asDouble();
    }

    static boolean[] bools(Pointer pointer, int count, String name) {
        long address = checked(pointer, count, 1, name);
        boolean[] values = new boolean[count];
        for (int index = 0; index < count; index++) {
            values[index] = RawMemory.getByte(address + index) != 0;
        }
        Reference.reachabilityFence(pointer);
        return values;
    }

    static DataType[] types(Pointer pointer, int count, String name) {
        return Arrays.stream(ints(pointer, count, name)).mapToObj(ShapeInfo::typeOf).toArray(DataType[]::new);
    }

    /** Reads a table of pointers. */
    static Pointer[] pointers(Pointer table, long count, String name) {
        return Arrays.stream(longs(table, count, name)).mapToObj(CallerMemory::pointer).toArray(Pointer[]::new);
    }

    /** Reads UTF-8 up to the first zero, or the pointer's limit. */
    static String text(BytePointer pointer, String name) {
        checked(pointer, 1, 1, name);
        return new String(pointer.getStringBytes(), StandardCharsets.UTF_8).split("\0", 2)[0];
    }

    static ByteBuffer bytes(Pointer pointer, long count, String name) {
        return pointer(checked(pointer, count, 1, name)).capacity(count).asByteBuffer();
    }

    static void write(long[] values, Pointer target, String name) {
        long address = checked(target, values.length, Long.BYTES, name);
        RawMemory.copyFromArray(values, address, (long) values.length * Long.BYTES);
        Reference.reachabilityFence(target);
    }

    /** Returns a position in a list of this size. */
    static int index(long index, long size, String name) {
        if (index < 0 || index >= size) {
            throw new IndexOutOfBoundsException("there is no " + name + " " + index + " among " + size);
        }
        return Math.toIntExact(index);
    }
}
