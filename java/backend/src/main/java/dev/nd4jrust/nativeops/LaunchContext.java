package dev.nd4jrust.nativeops;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.Pointer;

/** A device's stream, and the scratch memory that libnd4j offers to callers' own kernels. It is never freed. */
final class LaunchContext {
    private static final Map<Integer, LaunchContext> BY_DEVICE = new ConcurrentHashMap<>();

    final Pointer handle = Handles.lend(this);
    final Pointer stream;
    private final DeviceQueue queue = new DeviceQueue();
    private final Map<Scratch, Pointer> blocks = new EnumMap<>(Scratch.class);

    /** The blocks, with libnd4j's sizes. */
    enum Scratch {
        SCALAR(16),
        REDUCTION(8 << 20),
        ALLOCATION(8 << 20),
        CONSTANTS(48 << 10);

        private final long bytes;

        Scratch(long bytes) {
            this.bytes = bytes;
        }
    }

    private LaunchContext() {
        stream = Handles.lend(queue);
    }

    static LaunchContext current() {
        return BY_DEVICE.computeIfAbsent(DeviceMemory.current(), device -> new LaunchContext());
    }

    static LaunchContext of(Pointer handle) {
        return Handles.get(handle, LaunchContext.class);
    }

    /** Returns a block, with its size as the limit. */
    synchronized Pointer scratch(Scratch kind) {
        Pointer block = blocks.computeIfAbsent(kind, absent -> DeviceMemory.allocate(kind.bytes, queue.device));
        return new Pointer(block).capacity(kind.bytes);
    }
}
