package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.RawMemory;
import dev.nd4jrust.memory.RustAffinityManager;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;

/** The memory behind a data buffer and all its views. It may be replaced, and they all follow. */
final class SharedMemory {
    private static final AffinityManager AFFINITY = new RustAffinityManager();

    /** Strings are bytes here. */
    private final DataType type;
    private RustBuffer memory;
    /** The block of this library that the caller's memory lies in, if any. */
    private RustBuffer lender;
    private boolean borrowed;
    private long published;
    private int users;

    SharedMemory(DataType type, long elements) {
        this.type = type == DataType.UTF8 ? DataType.INT8 : type;
        memory = RustBuffer.allocate(this.type, elements, true, null);
    }

    synchronized RustBuffer memory() {
        if (memory.wasClosed() || lender != null && lender.wasClosed()) {
            throw new IllegalStateException("the buffer's memory has been freed");
        }
        return memory;
    }

    long bytes() {
        return memory().length() * type.width();
    }

    /** The host's address, or 0 once the buffer is closed. */
    synchronized long hostAddress() {
        if (memory.wasClosed()) {
            return 0;
        }
        if (!borrowed && published == 0) {
            published = OwnedMemory.publish(memory);
        }
        return OwnedMemory.share(memory);
    }

    synchronized void borrow(Pointer pointer, long elements) {
        replace(CallerMemory.buffer(pointer, type, elements, "the primary buffer"));
        borrowed = true;
        lender = elements == 0 ? null : OwnedMemory.owner(RawMemory.addressOf(pointer));
    }

    /** Grows to this many elements if it has fewer. The new ones are zero. */
    synchronized void expand(long elements) {
        if (elements > memory().length()) {
            RustBuffer larger = RustBuffer.allocate(type, elements, true, null);
            larger.copyBytes(memory, bytes());
            replace(larger);
        }
    }

    synchronized void close() {
        withdraw();
        if (!memory.wasClosed()) {
            memory.close();
        }
    }

    synchronized int users() {
        return users;
    }

    synchronized void addUser() {
        users++;
    }

    /** After the last, the memory goes with the contexts and arrays that still use it. */
    synchronized void removeUser() {
        if (--users == 0) {
            withdraw();
        }
    }

    /** Returns -1 if only the host's bytes are current, 1 if only a GPU's are, and 0 if all are. */
    int locality() {
        AffinityManager.Location location = AFFINITY.getActiveLocation(NDArrays.vector(memory()));
        if (location == AffinityManager.Location.EVERYWHERE) {
            return 0;
        }
        return location == AffinityManager.Location.HOST ? -1 : 1;
    }

    int device() {
        return AFFINITY.getDeviceForArray(NDArrays.vector(memory()));
    }

    void updateHost() {
        AFFINITY.ensureLocation(NDArrays.vector(memory()), AffinityManager.Location.HOST);
    }

    void updateDevice() {
        AFFINITY.touch(memory());
    }

    private void replace(RustBuffer other) {
        withdraw();
        memory = other;
        borrowed = false;
        lender = null;
    }

    private void withdraw() {
        if (published != 0) {
            OwnedMemory.withdraw(published);
            published = 0;
        }
    }
}
