package dev.nd4jrust.memory;

import dev.nd4jrust.profile.Tracked;
import java.lang.ref.Reference;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;

/**
 * The off-heap bytes behind one buffer and all its views. Each access takes a {@link #pin}, which fails once the bytes
 * are closed or their workspace has moved on.
 */
public final class Storage {
    /** Far beyond any machine, and far enough below overflow that sizes can be padded and added. */
    public static final long MOST_BYTES = Long.MAX_VALUE >> 5;

    private static final Runnable CLOSED = () -> {
        throw closed();
    };

    private final Lease lease;
    private final long address;
    private final long bytes;
    private final MemoryWorkspace workspace;
    private final long generation;
    private Residency residency;
    private boolean ownsLease;

    /** Throws if the bytes are gone for a reason that the lease does not know. Mostly null. */
    private Runnable check;

    /** The block, once user code has its address: a bare address cannot keep it from the collector. */
    private Block escaped;

    Storage(Lease lease, long address, long bytes, MemoryWorkspace workspace, Runnable check) {
        this.lease = lease;
        this.address = address;
        this.bytes = bytes;
        this.workspace = workspace;
        this.check = check;
        generation = workspace == null ? 0 : workspace.getGenerationId();
    }

    /** Allocates on the host alone, outside any workspace. */
    public static Storage allocate(long bytes, boolean zeroed) {
        if (bytes <= Slabs.LARGEST) {
            return Slabs.carve(bytes);
        }
        Block block = Block.allocate(bytes, zeroed);
        Storage storage = new Storage(Lease.of(block), block.address(), bytes, null, null);
        storage.ownsLease = true;
        return storage;
    }

    /** Allocates for a buffer, in a workspace or outside any if it is null. */
    public static Storage allocate(long bytes, boolean zeroed, MemoryWorkspace workspace) {
        // With a GPU, only a side that comes to be used is cleared.
        return Gpus.IN_USE ? claim(bytes, false, workspace).twinned(zeroed) : claim(bytes, zeroed, workspace);
    }

    private static Storage claim(long bytes, boolean zeroed, MemoryWorkspace workspace) {
        if (workspace == null || bytes == 0) {
            Storage storage = allocate(bytes, zeroed);
            Tracked.ARRAYS.made(storage, storage.address, bytes);
            return storage;
        }
        if (workspace instanceof RustWorkspace) {
            return ((RustWorkspace) workspace).claim(bytes, zeroed);
        }
        Pointer pointer = workspace.alloc(bytes, DataType.INT8, zeroed);
        return borrow(pointer, pointer.address(), bytes, workspace, null);
    }

    /** Uses the caller's memory, from the pointer's position on. Closing the result does not free it. */
    public static Storage wrap(Pointer pointer, long bytes) {
        if (Pointer.isNull(pointer)) {
            throw new IllegalArgumentException("Cannot make a buffer of " + bytes + " bytes on a null pointer");
        }
        Storage storage = borrow(pointer, RawMemory.addressOf(pointer), bytes, null, checkOfOwned(pointer, bytes));
        return Gpus.IN_USE ? storage.twinned(false) : storage;
    }

    /** JavaCPP knows the size and the fate only of memory that it allocated, and counts references only to that. */
    private static Runnable checkOfOwned(Pointer pointer, long bytes) {
        if (pointer.referenceCount() < 0) {
            return null;
        }
        long room = (pointer.capacity() - pointer.position()) * pointer.sizeof();
        if (pointer.position() < 0 || pointer.capacity() > 0 && bytes > room) {
            throw new IllegalArgumentException("Cannot make a buffer of " + bytes + " bytes at position "
                    + pointer.position() + " of a pointer whose capacity is " + pointer.capacity());
        }
        return () -> {
            if (pointer.referenceCount() < 0) {
                throw new IllegalStateException("The pointer that the array was made on has been deallocated");
            }
        };
    }

    private static Storage borrow(Pointer owner, long address, long bytes, MemoryWorkspace workspace, Runnable check) {
        return new Storage(Lease.lasting(Block.borrow(address, owner)), address, bytes, workspace, check);
    }

    private Storage twinned(boolean zeroed) {
        residency = new Residency(lease.pin(), address, bytes, zeroed);
        return this;
    }

    /** Returns what keeps the host's bytes and the GPUs' in step, or null if ops run on the CPU. */
    public Residency residency() {
        return residency;
    }

    /**
     * Throws if the bytes are gone. Otherwise they are neither freed nor given to another array while the result is
     * reachable, unless this thread itself closes them or their workspace.
     */
    public Object pin() {
        Runnable further = check;
        if (further != null) {
            further.run();
        }
        return lease.pin();
    }

    /** Returns the host's address of the first byte, which is valid under a {@link #pin}. */
    public long address() {
        return address;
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

    /**
     * Returns a pointer for user code, {@code start} bytes in. Its accesses cannot be checked, so from now on the
     * memory lasts, closed or not, while this object, the pointer or a copy of the pointer is reachable.
     */
    public Pointer escape(long start) {
        escaped = (Block) pin();
        escaped.leaveToCollector();
        if (Gpus.IN_USE) {
            residency.escape();
        }
        return new Anchor(escaped, address + start, 0);
    }

    /** Keeps bytes that have escaped from being collected while {@code user} is reachable. */
    public <T> T keepAliveFor(T user) {
        Block kept = escaped;
        Collector.CLEANER.register(user, () -> Reference.reachabilityFence(kept));
        return user;
    }

    /** Returns whether {@link #close} was called. */
    public boolean isClosed() {
        return check == CLOSED;
    }

    /** Ends all access. The bytes are freed at once, unless they share a block or someone else may be using them. */
    public void close() {
        check = CLOSED;
        Tracked.ARRAYS.freed(this, address);
        if (ownsLease) {
            lease.release(Storage::closed);
        }
    }

    /** Returns the refusal of a buffer that has been closed. */
    public static RuntimeException closed() {
        return new IllegalStateException("The array's buffer was released by close(), and cannot be used");
    }
}
