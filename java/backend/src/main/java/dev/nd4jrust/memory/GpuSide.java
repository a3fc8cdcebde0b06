package dev.nd4jrust.memory;

import dev.nd4jrust.buffer.RustBuffer;

/** For callers who reach a buffer's copy on a GPU by its address, and say which side they have written. */
public final class GpuSide {
    private GpuSide() {
    }

    /** Makes a GPU's copy current, and returns the address there of the first element of the buffer's root. */
    public static long address(RustBuffer buffer, int gpu) {
        return RustAffinityManager.ask(buffer, residency -> residency.updateGpu(gpu, 0, residency.bytes()), 0L);
    }

    /** Notes that the copy on this thread's GPU is the current one. Does nothing if ops run on the CPU. */
    public static void writtenOnGpu(RustBuffer buffer) {
        RustAffinityManager.tell(buffer, residency -> {
            residency.overwriteOnGpu(Gpus.current(), 0, residency.bytes());
            residency.wroteOnGpu(Gpus.current(), 0, residency.bytes());
        });
    }

    /** Notes that the host's copy may be read or written at any time from now on. */
    public static void sharedWithHost(RustBuffer buffer) {
        RustAffinityManager.tell(buffer, Residency::escape);
    }

    /** Notes that the host's copy is the current one. */
    public static void writtenOnHost(RustBuffer buffer) {
        RustAffinityManager.tell(buffer, residency -> residency.overwriteOnHost(0, residency.bytes()));
    }
}
