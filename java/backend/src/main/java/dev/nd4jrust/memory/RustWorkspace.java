package dev.nd4jrust.memory;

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
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustMemory;

/**
 * A workspace on one block, the arena. nd4j-api's base class applies the policies, and spills what does not fit into
 * blocks of their own. A workspace that is dropped needs no deallocator: its blocks go when its last array does.
 */
final class RustWorkspace extends Nd4jWorkspace {
    /** A spill is kept for this many steps of a circular workspace, whose consumer may lag behind. */
    private static final int PINNED_STEPS = 2;

    // The base class's constructor sets these through init(), so they must have no initialisers.
    private Block arena;
    private long arenaBytes;

    RustWorkspace(WorkspaceConfiguration configuration, String id, int deviceId) {
        super(configuration, id);
        this.deviceId = deviceId;
    }

    @Override
    protected void init() {
        super.init();
        if (isMapped()) {
            arenaBytes = tempFile.length();
            arena = Block.map(tempFile);
            currentSize.set(workspaceConfiguration.getInitialSize());
        } else if (currentSize.get() > 0) {
            // The size is published last, so that a failed allocation leaves an empty workspace that still works.
            long size = currentSize.getAndSet(0);
            arena = Block.allocate(size, false);
            arenaBytes = size;
            currentSize.set(size);
            isInit.set(true);
            AllocationsTracker.getInstance().markAllocated(AllocationKind.WORKSPACE, 0, size);
        } else {
            return;
        }
        workspace.setHostPointer(new PagedPointer(new BlockPointer(arena, arenaBytes)));
    }

    private boolean isMapped() {
        return workspaceConfiguration.getPolicyLocation() == LocationPolicy.MMAP;
    }

    /** Allocates as {@link #alloc} does. The usual case needs no pointer object and, on its one thread, no fence. */
    Storage claim(long bytes, boolean zeroed) {
        long padded = (bytes + alignmentBase - 1) & -alignmentBase;
        long start = hostOffset.getPlain();
        if (padded > currentSize.getPlain() - start || !allocatesPlainly()) {
            return claimByPolicy(bytes, zeroed);
        }
        hostOffset.setPlain(start + padded);
        deviceOffset.setPlain(start + padded);
        cycleAllocations.setPlain(cycleAllocations.getPlain() + padded);
        long address = arena.address() + start;
        if (zeroed) {
            RustMemory.zero(address, bytes);
        }
        return new Storage(arena, address, bytes, this);
    }

    private boolean allocatesPlainly() {
        return workspaceType == Type.SCOPED
                && isUsed.get()
                && !isDebug.get()
                && Nd4j.getWorkspaceManager().getDebugMode() == DebugMode.DISABLED;
    }

    private Storage claimByPolicy(long bytes, boolean zeroed) {
        PagedPointer pointer = alloc(bytes, DataType.INT8, zeroed);
        Block block = pointer.getOriginalPointer() == null ? arena : blockOf(pointer);
        return new Storage(block, pointer.address(), bytes, this);
    }

    /** The base class would start a circular workspace afresh without end for a request larger than all of it. */
    @Override
    public PagedPointer alloc(long bytes, MemoryKind kind, DataType type, boolean zeroed) {
        if (bytes < 0) {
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

    private static Block blockOf(PagedPointer spill) {
        return ((BlockPointer) spill.getOriginalPointer()).block();
    }

    @Override
    protected void clearExternalAllocations() {
        for (PointersPair spill : externalAllocations) {
            blockOf(spill.getHostPointer()).free();
        }
        externalAllocations.clear();
        externalCount.set(0);
        spilledAllocationsSize.set(0);
    }

    @Override
    protected void clearPinnedAllocations(boolean all) {
        PointersPair oldest = pinnedAllocations.peek();
        while (oldest != null && (all || stepsCount.get() - oldest.getAllocationCycle() > PINNED_STEPS)) {
            blockOf(pinnedAllocations.remove().getHostPointer()).free();
            pinnedCount.decrementAndGet();
            pinnedAllocationsSize.addAndGet(-oldest.getRequiredMemory());
            oldest = pinnedAllocations.peek();
        }
    }

    @Override
    public synchronized void destroyWorkspace(boolean withSpills) {
        currentSize.set(0);
        reset();
        if (withSpills) {
            clearExternalAllocations();
        }
        clearPinnedAllocations(withSpills);
        if (arena != null) {
            arena.free();
            arena = null;
            workspace.setHostPointer(null);
            if (!isMapped()) {
                AllocationsTracker.getInstance().markReleased(AllocationKind.WORKSPACE, 0, arenaBytes);
            }
        }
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
