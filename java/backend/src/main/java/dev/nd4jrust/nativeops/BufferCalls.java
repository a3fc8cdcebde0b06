package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.GpuSide;
import dev.nd4jrust.memory.Gpus;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.StringJoiner;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/**
 * Data buffers, the array handles that are made on them, and strings. A buffer's primary side is the host's, and its
 * special side a GPU's. On the CPU there is no special side.
 */
@SuppressWarnings("rawtypes")
public abstract class BufferCalls extends DeviceCalls {
    /** For {@code Nd4jCpu}. */
    protected BufferCalls() {
    }

    static INDArray array(OpaqueDataBuffer buffer, Pointer info) {
        return BufferView.array(buffer, Form.read(info), 0);
    }

    static INDArray array(Pointer handle) {
        return Handles.get(handle, INDArray.class);
    }

    /** The arrays whose handles are in a table. */
    static INDArray[] arrays(Pointer handles, int count) {
        Pointer[] entries = CallerMemory.pointers(handles, count, "the table of arrays");
        return Arrays.stream(entries).map(BufferCalls::array).toArray(INDArray[]::new);
    }

    /** Reads shape information that is held in a data buffer. */
    static Form formIn(Pointer buffer) {
        return Form.read(BufferView.of(buffer).pointer());
    }

    private static OpaqueDataBuffer add(SharedMemory shared, long offset, long length) {
        shared.addUser();
        return new OpaqueDataBuffer(Handles.add(new BufferView(shared, offset, length)));
    }

    private static SharedMemory shared(OpaqueDataBuffer buffer) {
        return BufferView.of(buffer).shared;
    }

    /** The elements are zero. */
    @Override
    public OpaqueDataBuffer allocateDataBuffer(long elements, int type, boolean bothSides) {
        return attempt(null, () -> {
            SharedMemory shared = new SharedMemory(ShapeInfo.typeOf(type), elements);
            if (bothSides) {
                shared.updateDevice();
            }
            return add(shared, 0, -1);
        });
    }

    @Override
    public OpaqueDataBuffer dbAllocateDataBuffer(long elements, int type, boolean bothSides) {
        return allocateDataBuffer(elements, type, bothSides);
    }

    @Override
    public OpaqueDataBuffer dbCreateExternalDataBuffer(long elements, int type, Pointer primary, Pointer special) {
        return attempt(null, () -> {
            refuseSpecial(special);
            SharedMemory shared = new SharedMemory(ShapeInfo.typeOf(type), 0);
            if (!Pointer.isNull(primary)) {
                shared.borrow(primary, elements);
            }
            return add(shared, 0, -1);
        });
    }

    /** The length and the offset count bytes, and the offset counts from the start of the memory, not of the view. */
    @Override
    public OpaqueDataBuffer dbCreateView(OpaqueDataBuffer buffer, long length, long offset) {
        return attempt(null, () -> {
            SharedMemory shared = shared(buffer);
            if (length < 0 || offset < 0 || offset > shared.bytes()) {
                throw new IllegalArgumentException("a view of " + length + " bytes at offset " + offset
                        + " does not fit in a buffer of " + shared.bytes());
            }
            return add(shared, offset, length);
        });
    }

    /** Returns a view of the first {@code length} bytes of a buffer's memory. */
    public OpaqueDataBuffer dbCreateView(OpaqueDataBuffer buffer, long length) {
        return dbCreateView(buffer, length, 0);
    }

    /** The memory goes once no view, array or context uses it, at the next collection. {@link #dbClose} is prompt. */
    @Override
    public void deleteDataBuffer(OpaqueDataBuffer buffer) {
        attempt(() -> Optional.ofNullable(Handles.remove(buffer, BufferView.class))
                .ifPresent(view -> view.shared.removeUser()));
    }

    @Override
    public void dbClose(OpaqueDataBuffer buffer) {
        attempt(() -> shared(buffer).close());
    }

    @Override
    public int dbUseCount(OpaqueDataBuffer buffer) {
        return Pointer.isNull(buffer) ? 0 : attempt(0, () -> shared(buffer).users());
    }

    /** Returns the number of a buffer's elements. */
    public long dbBufferLength(OpaqueDataBuffer buffer) {
        return attempt(0L, () -> BufferView.of(buffer).elements());
    }

    /** Returns the number of a buffer's bytes. */
    public long lengthInBytes(OpaqueDataBuffer buffer) {
        return attempt(0L, () -> BufferView.of(buffer).bytes());
    }

    @Override
    public Pointer dbPrimaryBuffer(OpaqueDataBuffer buffer) {
        return attempt(null, () -> {
            BufferView view = BufferView.of(buffer);
            long address = view.shared.hostAddress();
            return address == 0 ? null : CallerMemory.pointer(address + view.offset);
        });
    }

    /** Brings this thread's GPU up to date, and returns the buffer's address there. */
    @Override
    public Pointer dbSpecialBuffer(OpaqueDataBuffer buffer) {
        return attempt(null, () -> {
            BufferView view = BufferView.of(buffer);
            return special(view.memory(), view.offset);
        });
    }

    private static Pointer special(RustBuffer memory, long offset) {
        return Gpus.IN_USE ? CallerMemory.pointer(GpuSide.address(memory, Gpus.current()) + offset) : null;
    }

    /** The size counts elements, as in libnd4j. */
    @Override
    public void dbSetPrimaryBuffer(OpaqueDataBuffer buffer, Pointer primary, long elements) {
        attempt(() -> shared(buffer).borrow(primary, elements));
    }

    /** Takes only null, since a buffer's special side is always this library's own. */
    @Override
    public void dbSetSpecialBuffer(OpaqueDataBuffer buffer, Pointer special, long elements) {
        attempt(() -> {
            BufferView.of(buffer);
            refuseSpecial(special);
        });
    }

    private static void refuseSpecial(Pointer special) {
        if (!Pointer.isNull(special)) {
            throw new UnsupportedOperationException(
                    "a buffer cannot use the caller's device memory: copy it to dbSpecialBuffer");
        }
    }

    @Override
    public void dbExpand(OpaqueDataBuffer buffer, long elements) {
        attempt(() -> shared(buffer).expand(elements));
    }

    @Override
    public void dbExpandBuffer(OpaqueDataBuffer buffer, long elements) {
        dbExpand(buffer, elements);
    }

    @Override
    public void dbSyncToPrimary(OpaqueDataBuffer buffer) {
        attempt(() -> shared(buffer).updateHost());
    }

    @Override
    public void dbSyncToSpecial(OpaqueDataBuffer buffer) {
        attempt(() -> shared(buffer).updateDevice());
    }

    @Override
    public void dbAllocatePrimaryBuffer(OpaqueDataBuffer buffer) {
        dbSyncToPrimary(buffer);
    }

    @Override
    public void dbAllocateSpecialBuffer(OpaqueDataBuffer buffer) {
        dbSyncToSpecial(buffer);
    }

    @Override
    public void dbTickHostRead(OpaqueDataBuffer buffer) {
        dbSyncToPrimary(buffer);
    }

    @Override
    public void dbTickDeviceRead(OpaqueDataBuffer buffer) {
        dbSyncToSpecial(buffer);
    }

    @Override
    public void dbTickHostWrite(OpaqueDataBuffer buffer) {
        attempt(() -> GpuSide.writtenOnHost(shared(buffer).memory()));
    }

    @Override
    public void dbTickDeviceWrite(OpaqueDataBuffer buffer) {
        attempt(() -> GpuSide.writtenOnGpu(shared(buffer).memory()));
    }

    @Override
    public int dbLocality(OpaqueDataBuffer buffer) {
        return attempt(0, () -> shared(buffer).locality());
    }

    @Override
    public int dbDeviceId(OpaqueDataBuffer buffer) {
        return attempt(-1, () -> shared(buffer).device());
    }

    /** Copies the buffer to a GPU. */
    @Override
    public void dbSetDeviceId(OpaqueDataBuffer buffer, int device) {
        attempt(() -> {
            RustBuffer memory = shared(buffer).memory();
            DeviceMemory.checked(device);
            if (Gpus.IN_USE) {
                GpuSide.address(memory, device);
            }
        });
    }

    /** Copies {@code count} elements between buffers, and casts them. The offsets count elements. */
    public void copyBuffer(OpaqueDataBuffer target, long count, OpaqueDataBuffer source, long sourceOffset,
            long targetOffset) {
        attempt(() -> Movement.copy(
                BufferView.of(source).vector(sourceOffset, count), BufferView.of(target).vector(targetOffset, count)));
    }

    /** Prints a buffer's elements to standard output. */
    public void printDeviceBuffer(OpaqueDataBuffer buffer) {
        printDeviceBuffer(buffer, 0);
    }

    /** Prints a buffer's elements from an offset on to standard output. */
    public void printDeviceBuffer(OpaqueDataBuffer buffer, long offset) {
        attempt(() -> {
            BufferView view = BufferView.of(buffer);
            DataBuffer elements = view.vector(offset, view.elements() - offset).data();
            StringJoiner values = new StringJoiner(", ", " [", "]");
            for (long index = 0; index < view.elements() - offset; index++) {
                boolean real = elements.dataType().isFPType();
                values.add(real ? Double.toString(elements.getDouble(index)) : Long.toString(elements.getLong(index)));
            }
            System.out.println(elements.dataType() + values.toString());
        });
    }

    /** Returns an array whose first element is at {@code offset} in a buffer. The special buffer is not needed. */
    public OpaqueNDArray createOpaqueNDArray(OpaqueDataBuffer info, OpaqueDataBuffer buffer, OpaqueDataBuffer special,
            long offset) {
        return attempt(null, () -> new OpaqueNDArray(Handles.add(BufferView.array(buffer, formIn(info), offset))));
    }

    /** Ends an array's handle. Its buffer's handle stays good. */
    public void deleteNDArray(OpaqueNDArray array) {
        attempt(() -> Handles.remove(array, INDArray.class));
    }

    /** Returns the position of an array's first element in its memory. */
    public long getOpaqueNDArrayOffset(OpaqueNDArray array) {
        return attempt(0L, () -> array(array).isEmpty() ? 0 : array(array).data().offset());
    }

    /** Returns the number of an array's elements. */
    public long getOpaqueNDArrayLength(OpaqueNDArray array) {
        return attempt(0L, () -> array(array).length());
    }

    /** Returns an array's shape information, from the shape cache. */
    public LongPointer getOpaqueNDArrayShapeInfo(OpaqueNDArray array) {
        return attempt(null, () -> Constant.shape(array(array).shapeInfoJava()).longPointer());
    }

    /** Returns the number of words in an array's shape information. */
    public long getShapeInfoLength(OpaqueNDArray array) {
        return attempt(0, () -> array(array).shapeInfoJava().length);
    }

    /** Returns the start of an array's memory on the host, or null if it is empty. */
    public Pointer getOpaqueNDArrayBuffer(OpaqueNDArray array) {
        return attempt(null, () -> array(array).isEmpty() ? null : CallerMemory.pointer(array(array).data().address()));
    }

    /** Returns the start of an array's memory on this thread's GPU, or null if it has none. */
    public Pointer getOpaqueNDArraySpecialBuffer(OpaqueNDArray array) {
        return attempt(null, () -> {
            INDArray found = array(array);
            return found.isEmpty() || found.isS() ? null : special((RustBuffer) found.data(), 0);
        });
    }

    /** Tells whether any of the first {@code count} handles in a table is null. */
    public boolean checkOpaqueNDArrayElementsNull(PointerPointer arrays, int count) {
        return attempt(true, () -> Arrays.stream(CallerMemory.longs(arrays, count, "the table of arrays"))
                .anyMatch(handle -> handle == 0));
    }

    /** Keeps the first {@code length} bytes of a string's UTF-8. */
    @Override
    public Pointer createUtf8String(PointerPointer extras, String text, int length) {
        return attempt(null, () -> {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            if (length < 0 || length > bytes.length) {
                throw new IllegalArgumentException("the string has " + bytes.length + " bytes, not " + length);
            }
            byte[] terminated = Arrays.copyOf(bytes, length + 1);
            terminated[length] = 0;
            return Handles.add(new Utf8String(new BytePointer(terminated)));
        });
    }

    @Override
    public long getUtf8StringLength(PointerPointer extras, Pointer text) {
        return attempt(0L, () -> Handles.get(text, Utf8String.class).terminated.limit() - 1);
    }

    @Override
    public BytePointer getUtf8StringBuffer(PointerPointer extras, Pointer text) {
        return attempt(null, () -> {
            long address = Handles.get(text, Utf8String.class).terminated.address();
            return new BytePointer(CallerMemory.pointer(address));
        });
    }

    @Override
    public void deleteUtf8String(PointerPointer extras, Pointer text) {
        attempt(() -> Handles.remove(text, Utf8String.class));
    }

    private static final class Utf8String {
        final BytePointer terminated;

        Utf8String(BytePointer terminated) {
            this.terminated = terminated;
        }
    }
}
