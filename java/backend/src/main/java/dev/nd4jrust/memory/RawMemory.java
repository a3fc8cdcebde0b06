package dev.nd4jrust.memory;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import org.bytedeco.javacpp.Pointer;

/**
 * Unchecked access to off-heap memory, in the platform's byte order. The caller checks the bounds, and keeps the
 * memory's owner reachable until the access is over.
 *
 * <p>Java 11 offers this only in {@code sun.misc.Unsafe}, which cannot be named without a warning. Constant method
 * handles compile to the same single instructions.
 */
public final class RawMemory {
    private static final Object UNSAFE = unsafe();
    private static final MethodHandle GET_BYTE = find("getByte", byte.class, long.class);
    private static final MethodHandle PUT_BYTE = find("putByte", void.class, long.class, byte.class);
    private static final MethodHandle GET_SHORT = find("getShort", short.class, long.class);
    private static final MethodHandle PUT_SHORT = find("putShort", void.class, long.class, short.class);
    private static final MethodHandle GET_INT = find("getInt", int.class, long.class);
    private static final MethodHandle PUT_INT = find("putInt", void.class, long.class, int.class);
    private static final MethodHandle GET_LONG = find("getLong", long.class, long.class);
    private static final MethodHandle PUT_LONG = find("putLong", void.class, long.class, long.class);
    private static final MethodHandle GET_FLOAT = find("getFloat", float.class, long.class);
    private static final MethodHandle PUT_FLOAT = find("putFloat", void.class, long.class, float.class);
    private static final MethodHandle GET_DOUBLE = find("getDouble", double.class, long.class);
    private static final MethodHandle PUT_DOUBLE = find("putDouble", void.class, long.class, double.class);
    private static final MethodHandle COPY =
            find("copyMemory", void.class, Object.class, long.class, Object.class, long.class, long.class);

    /** Where the elements of each kind of Java array begin. */
    private static final ClassValue<Long> FIRST_ELEMENT = new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> arrayClass) {
            try {
                return (long) (int) find("arrayBaseOffset", int.class, Class.class).invokeExact(arrayClass);
            } catch (Throwable e) {
                throw failed(e);
            }
        }
    };

    private RawMemory() {
    }

    private static Object unsafe() {
        try {
            Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            return instance.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("nd4j-rust needs the jdk.unsupported module", e);
        }
    }

    private static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().bind(UNSAFE, name, MethodType.methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("nd4j-rust needs sun.misc.Unsafe." + name, e);
        }
    }

    private static RuntimeException failed(Throwable cause) {
        if (cause instanceof Error) {
            throw (Error) cause;
        }
        return new IllegalStateException("Access to off-heap memory failed", cause);
    }

    /** Returns the address of the element at a pointer's position. */
    public static long addressOf(Pointer pointer) {
        // For most classes of pointer, the size of an element is a slow look-up.
        return pointer.position() == 0 ? pointer.address() : pointer.address() + pointer.position() * pointer.sizeof();
    }

    /** Returns the size of each element of a NIO buffer or of an array of primitives. */
    public static int elementBytes(Object memory) {
        if (memory instanceof byte[] || memory instanceof boolean[] || memory instanceof ByteBuffer) {
            return Byte.BYTES;
        }
        if (memory instanceof short[] || memory instanceof char[]
                || memory instanceof ShortBuffer || memory instanceof CharBuffer) {
            return Short.BYTES;
        }
        if (memory instanceof int[] || memory instanceof float[]
                || memory instanceof IntBuffer || memory instanceof FloatBuffer) {
            return Integer.BYTES;
        }
        return Long.BYTES;
    }

    /** Reads a byte. */
    public static byte getByte(long address) {
        try {
            return (byte) GET_BYTE.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes a byte. */
    public static void putByte(long address, byte value) {
        try {
            PUT_BYTE.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Reads a short. */
    public static short getShort(long address) {
        try {
            return (short) GET_SHORT.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes a short. */
    public static void putShort(long address, short value) {
        try {
            PUT_SHORT.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Reads an int. */
    public static int getInt(long address) {
        try {
            return (int) GET_INT.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes an int. */
    public static void putInt(long address, int value) {
        try {
            PUT_INT.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Reads a long. */
    public static long getLong(long address) {
        try {
            return (long) GET_LONG.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes a long. */
    public static void putLong(long address, long value) {
        try {
            PUT_LONG.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Reads a float. */
    public static float getFloat(long address) {
        try {
            return (float) GET_FLOAT.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes a float. */
    public static void putFloat(long address, float value) {
        try {
            PUT_FLOAT.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Reads a double. */
    public static double getDouble(long address) {
        try {
            return (double) GET_DOUBLE.invokeExact(address);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Writes a double. */
    public static void putDouble(long address, double value) {
        try {
            PUT_DOUBLE.invokeExact(address, value);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Copies between two ranges, which may overlap. */
    public static void copy(long from, long to, long bytes) {
        copy(null, from, null, to, bytes);
    }

    private static void copy(Object source, long from, Object target, long to, long bytes) {
        try {
            COPY.invokeExact(source, from, target, to, bytes);
        } catch (Throwable e) {
            throw failed(e);
        }
    }

    /** Copies the first bytes of an array of primitives to an address. */
    public static void copyFromArray(Object array, long to, long bytes) {
        copy(array, FIRST_ELEMENT.get(array.getClass()), null, to, bytes);
    }

    /** Copies from an address to the first bytes of an array of primitives. */
    public static void copyToArray(long from, Object array, long bytes) {
        copy(null, from, array, FIRST_ELEMENT.get(array.getClass()), bytes);
    }
}
