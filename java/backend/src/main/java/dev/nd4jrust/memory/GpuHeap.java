package dev.nd4jrust.memory;

import dev.nd4jrust.profile.Tracked;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.nd4j.nativeblas.RustCuda;

/** Counts the bytes that arrays and workspaces hold on one GPU, and collects dropped ones when it is full. */
public final class GpuHeap {
    private static final GpuHeap[] HEAPS =
            IntStream.range(0, Gpus.count()).mapToObj(GpuHeap::new).toArray(GpuHeap[]::new);

    private final int gpu;
    private final AtomicLong liveBytes = new AtomicLong();
    private volatile long limit;

    private GpuHeap(int gpu) {
        this.gpu = gpu;
    }

    /** Returns a GPU's heap. */
    public static GpuHeap of(int gpu) {
        return HEAPS[Gpus.checked(gpu)];
    }

    /** Returns the bytes that arrays and workspaces hold, including dropped ones that are not yet collected. */
    public long liveBytes() {
        return liveBytes.get();
    }

    /** Returns the most bytes that may be held, or 0 if only the GPU's memory limits them. */
    public long limit() {
        return limit;
    }

    /** Sets the most bytes that may be held. A value below 1 removes the limit. */
    public void setLimit(long bytes) {
        limit = Math.max(bytes, 0);
    }

    /** Returns the bytes that the GPU has. */
    public long totalBytes() {
        return RustCuda.memory(gpu)[1];
    }

    /** Returns the bytes that no process holds on the GPU. */
    public long freeBytes() {
        return RustCuda.memory(gpu)[0];
    }

    long allocate(long bytes) {
        for (long failures = 1; !tryReserve(bytes); failures++) {
            if (!Collector.makeRoom(failures)) {
                throw exhausted(bytes);
            }
        }
        long address = 0;
        try {
            address = RustCuda.allocate(gpu, bytes);
        } finally {
            if (address == 0) {
                liveBytes.addAndGet(-bytes);
            }
        }
        if (address == 0) {
            throw exhausted(bytes);
        }
        Tracked.GPU_BLOCKS.made(null, address, bytes);
        return address;
    }

    void free(long address, long bytes) {
        Tracked.GPU_BLOCKS.freed(null, address);
        RustCuda.free(gpu, address, bytes);
        liveBytes.addAndGet(-bytes);
    }

    private boolean tryReserve(long bytes) {
        long most = limit;
        if (liveBytes.addAndGet(bytes) > most && most > 0) {
            liveBytes.addAndGet(-bytes);
            return false;
        }
        return true;
    }

    private OutOfMemoryError exhausted(long bytes) {
        String bound = limit > 0 ? ", and the limit is " + limit : " of " + totalBytes();
        return new OutOfMemoryError(
                "Cannot allocate " + bytes + " bytes on GPU " + gpu + ": arrays hold " + liveBytes() + bound);
    }
}
