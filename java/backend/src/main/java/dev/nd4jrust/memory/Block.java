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

    /** Null on the CPU, and for memory that others can reach: mapped or borrowed. */
    private final Twins twins;

    private volatile boolean leftToCollector;

    private Block(long address, Twins twins, Runnable release) {
        this.address = address;
        this.twins = twins;
        this.release = Collector.CLEANER.register(this, release);
        owner = null;
    }

    private Block(Object owner, long address) {
        this.address = address;
        this.owner = owner;
        twins = null;
        release = () -> {};
    }

    static Block allocate(long bytes, boolean zeroed) {
        long address = NativeHeap.allocate(bytes, zeroed);
        int collections = Collector.collections();
        Twins twins = Gpus.IN_USE ? new Twins(bytes) : null;
        return new Block(address, twins, () -> {
            NativeHeap.free(address, bytes);
            Collector.noteFreed(bytes, collections);
            if (twins != null) {
                twins.free();
            }
        });
    }

    static Block map(File file) {
        long mapping = RustMemory.map(file.getAbsolutePath());
        return new Block(RustMemory.mappedAddress(mapping), null, () -> RustMemory.unmap(mapping));
    }

    /** Stands for memory that {@code owner} frees, and keeps the owner reachable meanwhile. */
    static Block borrow(long address, Object owner) {
        return new Block(owner, address);
    }

    long address() {
        return address;
    }

    Twins twins() {
        return twins;
    }

    /** Makes {@link #free} do nothing, because someone may use the memory without asking. */
    void leaveToCollector() {
        leftToCollector = true;
    }

    void free() {
        if (!leftToCollector) {
            release.clean();
        }
    }
}
