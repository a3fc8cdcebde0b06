package dev.nd4jrust.memory;

import dev.nd4jrust.buffer.RustBuffer;
import java.util.Map;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.memory.BasicMemoryManager;
import org.nd4j.linalg.api.memory.MemcpyDirection;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.performance.PerformanceTracker;
import org.nd4j.nativeblas.RustMemory;

/** Raw memory for ND4J, and each thread's current workspace. */
public final class RustMemoryManager extends BasicMemoryManager {
    /** The memory lasts until it is released, or the pointer becomes unreachable. */
    @Override
    public Pointer allocate(long bytes, MemoryKind kind, boolean zeroed) {
        if (bytes < 0) {
            throw new IllegalArgumentException("Cannot allocate " + bytes + " bytes");
        }
        return BlockPointer.allocate(bytes, zeroed);
    }

    @Override
    public void release(Pointer pointer, MemoryKind kind) {
        if (!(pointer instanceof BlockPointer)) {
            throw new IllegalArgumentException("Cannot release " + pointer + ": allocate() did not return it");
        }
        pointer.setNull();
        ((BlockPointer) pointer).lease().release(() -> new IllegalStateException("The memory has been released"));
    }

    @Override
    public void memcpy(DataBuffer target, DataBuffer source) {
        long bytes = source.length() * source.getElementSize();
        long room = target.length() * target.getElementSize();
        if (bytes > room) {
            throw new IllegalArgumentException("Cannot copy " + bytes + " bytes into a buffer of " + room);
        }
        PerformanceTracker tracker = PerformanceTracker.getInstance();
        long start = tracker.helperStartTransaction();
        if (source instanceof RustBuffer && target instanceof RustBuffer) {
            ((RustBuffer) target).copyBytes((RustBuffer) source, bytes);
        } else {
            Pointer.memcpy(target.addressPointer(), source.addressPointer(), bytes);
        }
        tracker.helperRegisterTransaction(0, start, bytes, MemcpyDirection.HOST_TO_HOST);
    }

    @Override
    public void memset(INDArray array) {
        if (!array.isEmpty()) {
            array.assign(0);
        }
    }

    @Override
    public void purgeCaches() {
        RustMemory.shrinkCache(0);
    }

    /** Collections follow the growth of off-heap memory, not the clock. */
    @Override
    public boolean isPeriodicGcActive() {
        return false;
    }

    @Override
    public Map<Integer, Long> getBandwidthUse() {
        return Map.of();
    }

    @Override
    public long allocatedMemory(Integer deviceId) {
        return Gpus.IN_USE ? GpuHeap.of(deviceId).liveBytes() : NativeHeap.liveBytes() + Pointer.totalBytes();
    }
}
