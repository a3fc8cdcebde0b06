package dev.nd4jrust.nativeops;

import dev.nd4jrust.buffer.RustBuffer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** What an {@code OpaqueDataBuffer} stands for: shared memory, from an offset to its end. */
final class BufferView {
    final SharedMemory shared;
    /** In bytes. */
    final long offset;
    /** The bytes that the view was made with, or -1 for all that the memory has. */
    private final long length;

    BufferView(SharedMemory shared, long offset, long length) {
        this.shared = shared;
        this.offset = offset;
        this.length = length;
    }

    static BufferView of(Pointer handle) {
        return Handles.get(handle, BufferView.class);
    }

    /** Returns the array that a buffer's handle and shape information describe. An empty one needs no buffer. */
    static INDArray array(Pointer handle, Form form, long start) {
        return form.extent == 0 ? form.allocate() : of(handle).array(form, start);
    }

    RustBuffer memory() {
        return shared.memory();
    }

    long bytes() {
        long rest = shared.bytes() - offset;
        return length < 0 ? rest : Math.min(length, rest);
    }

    /** The bytes that count against this buffer in a leak report: none if it is a view of another. */
    long ownBytes() {
        return length < 0 ? bytes() : 0;
    }

    long elements() {
        return bytes() / memory().getElementSize();
    }

    /** The host's bytes from the offset on, with their limit. */
    Pointer pointer() {
        long rest = shared.bytes() - offset;
        if (rest <= 0) {
            throw new IllegalArgumentException("the buffer has no bytes at offset " + offset);
        }
        return new KeepingPointer(memory(), shared.hostAddress() + offset, rest);
    }

    INDArray array(Form form, long start) {
        RustBuffer memory = memory();
        int width = memory.getElementSize();
        if (form.type == memory.dataType() && offset % width == 0) {
            return form.on(memory, offset / width + start);
        }
        if (form.type == DataType.UTF8 && start == 0) {
            return form.at(pointer(), "the buffer");
        }
        Pointer bytes = pointer();
        return form.on(RustBuffer.wrap(bytes, form.type, bytes.limit() / form.type.width()), start);
    }

    /** Returns some of the elements, in the buffer's own type. */
    INDArray vector(long start, long count) {
        return array(Form.packed(memory().dataType(), count), start);
    }

    /** Overwrites the first bytes, growing the memory if they do not fit. */
    void store(byte[] bytes) {
        int width = memory().getElementSize();
        shared.expand((offset + bytes.length + width - 1) / width);
        CallerMemory.bytes(pointer(), bytes.length, "the buffer").put(bytes);
    }
}
