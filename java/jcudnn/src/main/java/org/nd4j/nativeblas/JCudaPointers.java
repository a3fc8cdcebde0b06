package org.nd4j.nativeblas;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;

/** The private fields of JCuda's pointers and handles, which its own native code reads and writes too. */
final class JCudaPointers {
    private static final VarHandle VALUE = field(NativePointerObject.class, "nativePointer", long.class);
    private static final VarHandle OFFSET = field(Pointer.class, "byteOffset", long.class);
    private static final VarHandle BUFFER = field(Pointer.class, "buffer", Buffer.class);
    private static final VarHandle POINTERS = field(Pointer.class, "pointers", NativePointerObject[].class);

    private JCudaPointers() {
    }

    private static VarHandle field(Class<?> owner, String name, Class<?> type) {
        try {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findVarHandle(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner.getName() + " is not as in JCuda 11.6.1", e);
        }
    }

    /** Returns a handle, or an address on the device. It is 0 for null, and for a pointer to the host. */
    static long value(NativePointerObject object) {
        long value = object == null ? 0 : (long) VALUE.get(object);
        return value != 0 && object instanceof Pointer ? value + offset((Pointer) object) : value;
    }

    /** Makes an object a handle, or a pointer to the device. */
    static void setValue(NativePointerObject object, long value) {
        if (object instanceof Pointer) {
            setBuffer((Pointer) object, null);
        }
        VALUE.set(object, value);
    }

    /** Makes a pointer lead to the start of a buffer. */
    static void setBuffer(Pointer pointer, Buffer buffer) {
        VALUE.set(pointer, 0L);
        OFFSET.set(pointer, 0L);
        BUFFER.set(pointer, buffer);
        POINTERS.set(pointer, (NativePointerObject[]) null);
    }

    static long offset(Pointer pointer) {
        return (long) OFFSET.get(pointer);
    }

    /** Returns the buffer that a pointer leads to, or null. */
    static Buffer buffer(Pointer pointer) {
        return (Buffer) BUFFER.get(pointer);
    }

    /** Returns the handles or pointers that a pointer leads to, or null. */
    static NativePointerObject[] pointers(Pointer pointer) {
        return (NativePointerObject[]) POINTERS.get(pointer);
    }
}
