package dev.nd4jrust.memory;

import java.lang.ref.Reference;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/**
 * The off-heap bytes behind one buffer and all its views. They stay valid while this object is reachable, unless it is
 * closed or its workspace frees them; after that {@link #address} throws.
 */
public final class Storage {
    private final Block block;
    private final long address;
    private final long bytes;
    private final MemoryWorkspace workspace;
    private final long generation;
    private Residency residency;
    private boolean ownsBlock;
    private boolean closed;

    Storage(Block block, long address, long bytes, MemoryWorkspace workspace) {
        this.block = block;
        this.address = address;
        this.bytes = bytes;
        this.workspace = workspace;
        generation = workspace == null ? 0 : workspace.getGenerationId();
    }

    /** Allocates on the host alone, outside any workspace. */
    public static Storage allocate(long bytes, boolean zeroed) {
        if (bytes <= Slabs.LARGEST) {
            return Slabs.carve(bytes);
        }
        Block block = Block.allocate(bytes, zeroed);
        Storage storage = new Storage(block, block.address(), bytes, null);
        storage.ownsBlock = true;
        return storage;
    }

    /** Allocates for a buffer, in a workspace or outside any if it is null. */
    public static Storage allocate(long bytes, boolean zeroed, MemoryWorkspace workspace) {
        // With a GPU, only a side that comes to be used is cleared.
        return Gpus.IN_USE ? claim(bytes, false, workspace).twinned(zeroed) : claim(bytes, zeroed, workspace);
    }

    private static Storage claim(long bytes, boolean zeroed, MemoryWorkspace workspace) {
        if (workspace == null || bytes == 0) {
            return allocate(bytes, zeroed);
        }
        if (workspace instanceof RustWorkspace) {
            return ((RustWorkspace) workspace).claim(bytes, zeroed);
        }
        Pointer pointer = workspace.alloc(bytes, DataType.INT8, zeroed);
        return new Storage(Block.borrow(pointer.address(), pointer), pointer.address(), bytes, workspace);
    }

    /** Uses the caller's memory, from the pointer's position on. Closing the result does not free it. */
    public static Storage wrap(Pointer pointer, long bytes) {
        if (Pointer.isNull(pointer)) {
            throw new IllegalArgumentException("Cannot make a buffer of " + bytes + " bytes on a null pointer");
        }
        long address = pointer.address() + pointer.position() * pointer.sizeof();
        Storage storage = new Storage(Block.borrow(address, pointer), address, bytes, null);
        return Gpus.IN_USE ? storage.twinned(false) : storage;
    }

    private Storage twinned(boolean zeroed) {
        residency = new Residency(block, address, bytes, zeroed);
        return this;
    }

    /** Returns what keeps the host's bytes and the GPUs' in step, or null if ops run on the CPU. */
    public Residency residency() {
        return residency;
    }

    /** Returns the host's address of the first byte, or throws if the memory is gone. */
    public long address() {
        if (closed || block.isFreed()) {
            throw gone();
        }
        return address;
    }

    private RuntimeException gone() {
        if (closed) {
            return new IllegalStateException("The array's buffer was released by close(), and cannot be used");
        }
        return new ND4JIllegalStateException("The array's memory was freed with workspace " + workspace.getId()
                + ": detach() an array that must outlive its workspace's scope");
    }

    /** Returns the size in bytes. */
    public long bytes() {
        return bytes;
    }

    /** Returns the workspace that the bytes belong to, or null. */
    public MemoryWorkspace workspace() {
        return workspace;
    }

    /** Returns the cycle of the workspace in which the bytes were allocated. */
    public long generation() {
        return generation;
    }

    /** Keeps the bytes from being collected while {@code user}, which knows only their address, is reachable. */
    public <T> T keepAliveFor(T user) {
        Block kept = block;
        NativeHeap.CLEANER.register(user, () -> Reference.reachabilityFence(kept));
        return user;
    }

    /** Returns whether {@link #close} was called. */
    public boolean isClosed() {
        return closed;
    }

    /** Ends all access, and frees the bytes at once unless they share a block with others. */
    public void close() {
        closed = true;
        if (ownsBlock) {
            block.free();
        }
    }
}
