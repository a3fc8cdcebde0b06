package dev.nd4jrust.memory;

import java.io.File;
import java.lang.ref.Cleaner;
import org.nd4j.nativeblas.RustMemory;

/** One piece of memory from the system. It goes back when it is freed or becomes unreachable, whichever is first. */
final class Block {
    private final long address;
    private final Cleaner.Cleanable release;

    /** Whoever frees borrowed memory. It is here only to stay reachable. */
    private final Object owner;

    private volatile boolean freed;

    private Block(long address, Runnable release) {
        this.address = address;
        this.release = NativeHeap.CLEANER.register(this, release);
        owner = null;
    }

    private Block(Object owner, long address) {
        this.address = address;
        this.owner = owner;
        release = () -> {};
    }

    static Block allocate(long bytes, boolean zeroed) {
        long address = NativeHeap.allocate(bytes, zeroed);
        return new Block(address, () -> NativeHeap.free(address, bytes));
    }

    static Block map(File file) {
        long mapping = RustMemory.map(file.getAbsolutePath());
        return new Block(RustMemory.mappedAddress(mapping), () -> RustMemory.unmap(mapping));
    }

    /** Stands for memory that {@code owner} frees, and keeps the owner reachable meanwhile. */
    static Block borrow(long address, Object owner) {
        return new Block(owner, address);
    }

    long address() {
        return address;
    }

    boolean isFreed() {
        return freed;
    }

    void free() {
        freed = true;
        release.clean();
    }
}
