package dev.nd4jrust.memory;

import dev.nd4jrust.exec.OpChecks;
import dev.nd4jrust.profile.Tracked;
import java.lang.ref.Reference;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.AllocationsTracker;
import org.nd4j.linalg.api.memory.Deallocator;
import org.nd4j.linalg.api.memory.abstracts.Nd4jWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.AllocationKind;
import org.nd4j.linalg.api.memory.enums.DebugMode;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.memory.pointers.PagedPointer;
import org.nd4j.linalg.api.memory.pointers.PointersPair;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustMemory;

/**
 * A workspace on one block, the arena. nd4j-api's base class applies the policies, and spills what does not fit into
 * blocks of their own. A workspace that is dropped needs no deallocator: its blocks go when its last array does.
 *
 * <p>The arrays of one scope share a {@link Lease} on the arena. If another thread has used one of them, it may still
 * be at it when the scope ends, so the next scope gets a new arena.
 */
final class RustWorkspace extends Nd4jWorkspace {
    /** A spill is kept for this many steps of a circular workspace, whose consumer may lag behind. */
    private static final int PINNED_STEPS = 2;

    // The base class's constructor sets these through init(), so they must have no initialisers.
    private Block arena;
    private long arenaBytes;
    private volatile Lease lease;
    private Ring ring;

    /** By this a spill knows that its scope has ended. */
    private long resets;

    RustWorkspace(WorkspaceConfiguration configuration, String id, int deviceId) {
        super(configuration, id);
        this.deviceId = deviceId;
    }

    @Override
    protected void init() {
        super.init();
        if (isMapped()) {
            useArena(Block.map(tempFile), tempFile.length());
            currentSize.set(workspaceConfiguration.getInitialSize());
        } else if (currentSize.get() > 0) {
            allocateArena();
        }
    }

    /** The size is published last, so that a failed allocation leaves an empty workspace that still works. */
    private void allocateArena() {
        long size = currentSize.getAndSet(0);
        useArena(Block.allocate(size, false), size);
        Tracked.ARRAYS.made(arena, arena.address(), size);
        currentSize.set(size);
        isInit.set(true);
        AllocationsTracker.getInstance().markAllocated(AllocationKind.WORKSPACE, 0, size);
    }

    private void useArena(Block block, long bytes) {
        arena = block;
        arenaBytes = bytes;
        lease = Lease.of(block);
        ring = new Ring(id, bytes);
        workspace.setHostPointer(new PagedPointer(new Anchor(block, block.address(), bytes)));
    }

    private void forgetArena() {
        arena = null;
        lease = null;
        workspace.setHostPointer(null);
        if (!isMapped()) {
            AllocationsTracker.getInstance().markReleased(AllocationKind.WORKSPACE, 0, arenaBytes);
        }
    }

    private boolean isMapped() {
        return workspaceConfiguration.getPolicyLocation() == LocationPolicy.MMAP;
    }

    /** Allocates as {@link #alloc} does. The usual case needs no pointer object and, on its one thread, no fence. */
    Storage claim(long bytes, boolean zeroed) {
        long padded = (bytes + alignmentBase - 1) & -alignmentBase;
        long start = hostOffset.getPlain();
        Lease scope = lease;
        if (scope == null || padded > currentSize.getPlain() - start || !allocatesPlainly()) {
            return claimByPolicy(bytes, zeroed);
        }
        hostOffset.setPlain(start + padded);
        deviceOffset.setPlain(start + padded);
        cycleAllocations.setPlain(cycleAllocations.getPlain() + padded);
        Block pinned = scope.pin();
        long address = pinned.address() + start;
        if (zeroed) {
            RustMemory.zero(address, bytes);
        }
        Reference.reachabilityFence(pinned);
        return new Storage(scope, address, bytes, this, null);
    }

    private boolean allocatesPlainly() {
        return workspaceType == Type.SCOPED
                && isUsed.get()
                && !isDebug.get()
                && Nd4j.getWorkspaceManager().getDebugMode() == DebugMode.DISABLED;
    }

    private synchronized Storage claimByPolicy(long bytes, boolean zeroed) {
        PagedPointer pointer = alloc(bytes, DataType.INT8, zeroed);
        long address = pointer.address();
        if (pointer.getOriginalPointer() != null) {
            return new Storage(leaseOf(pointer), address, bytes, this, checkOfScope());
        }
        boolean watched = workspaceType == Type.CIRCULAR && OpChecks.checksWorkspaces();
        lease.pin();
        return new Storage(lease, address, bytes, this, watched ? ring.add(address - arena.address(), bytes) : null);
    }

    private Runnable checkOfScope() {
        long resetsBefore = resets;
        return () -> {
            if (resets != resetsBefore) {
                throw scopeEnded();
            }
        };
    }

    private RuntimeException scopeEnded() {
        return new ND4JIllegalStateException("The array uses leaked workspace pointer from workspace [" + id
                + "], whose scope has ended: detach() an array that must outlive it");
    }

    private RuntimeException freed() {
        return new ND4JIllegalStateException("The array's memory was freed with workspace [" + id
                + "]: detach() an array that must outlive its workspace's scope");
    }

    /** Ends the arrays of a scope, unless the user has turned ND4J's checks of workspaces off. */
    @Override
    public void reset() {
        super.reset();
        if (workspaceType == Type.SCOPED && OpChecks.checksWorkspaces()) {
            resets++;
            Lease scope = lease;
            if (scope != null && scope.isUsed()) {
                renewLease();
            }
        }
    }

    private synchronized void renewLease() {
        if (lease == null) {
            return;
        }
        if (lease.end(this::scopeEnded)) {
            lease = Lease.of(arena);
        } else if (isMapped()) {
            // The file is the only arena there can be, but at least it stays mapped.
            arena.leaveToCollector();
            lease = Lease.of(arena);
        } else {
            forgetArena();
            allocateArena();
        }
    }

    /** The base class would start a circular workspace afresh without end for a request larger than all of it. */
    @Override
    public PagedPointer alloc(long bytes, MemoryKind kind, DataType type, boolean zeroed) {
        if (bytes < 0 || bytes > Storage.MOST_BYTES) {
            throw new IllegalArgumentException("Workspace " + id + " cannot allocate " + bytes + " bytes");
        }
        long size = currentSize.get();
        if (workspaceType != Type.CIRCULAR || bytes <= (size & -alignmentBase) || initialBlockSize.get() > 0) {
            return super.alloc(bytes, kind, type, zeroed);
        }
        currentSize.set(0);
        try {
            return super.alloc(bytes, kind, type, zeroed);
        } finally {
            currentSize.set(size);
        }
    }

    private static Lease leaseOf(PagedPointer spill) {
        return ((BlockPointer) spill.getOriginalPointer()).lease();
    }

    @Override
    protected synchronized void clearExternalAllocations() {
        for (PointersPair spill : externalAllocations) {
            leaseOf(spill.getHostPointer()).release(this::freed);
        }
        externalAllocations.clear();
        externalCount.set(0);
        spilledAllocationsSize.set(0);
    }

    @Override
    protected synchronized void clearPinnedAllocations(boolean all) {
        PointersPair oldest = pinnedAllocations.peek();
        while (oldest != null && (all || stepsCount.get() - oldest.getAllocationCycle() > PINNED_STEPS)) {
            leaseOf(pinnedAllocations.remove().getHostPointer()).release(this::freed);
            pinnedCount.decrementAndGet();
            pinnedAllocationsSize.addAndGet(-oldest.getRequiredMemory());
            oldest = pinnedAllocations.peek();
        }
    }

    @Override
    public synchronized void destroyWorkspace(boolean withSpills) {
        currentSize.set(0);
        if (arena != null) {
            lease.release(this::freed);
            forgetArena();
        }
        super.reset();
        if (withSpills) {
            clearExternalAllocations();
        }
        clearPinnedAllocations(withSpills);
    }

    @Override
    protected void resetWorkspace() {
        // Memory is cleared when it is handed out, if the caller asks.
    }

    @Override
    public long getPrimaryOffset() {
        return getHostOffset();
    }

    @Override
    public String getUniqueId() {
        return guid;
    }

    @Override
    public Deallocator deallocator() {
        return () -> {};
    }

    @Override
    public int targetDevice() {
        return deviceId;
    }
}
