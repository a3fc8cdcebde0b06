package dev.nd4jrust.memory;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The blocks on GPUs that match one block of host memory byte for byte. Each is allocated when its GPU first needs it,
 * so all the arrays of a workspace or a slab share one allocation.
 */
final class Twins {
    private final long bytes;
    private final AtomicLongArray addresses = new AtomicLongArray(Gpus.count());

    Twins(long bytes) {
        this.bytes = Math.max(bytes, 1);
    }

    long address(int gpu) {
        long address = addresses.get(gpu);
        return address != 0 ? address : allocate(gpu);
    }

    private synchronized long allocate(int gpu) {
        if (addresses.get(gpu) == 0) {
            addresses.set(gpu, GpuHeap.of(gpu).allocate(bytes));
        }
        return addresses.get(gpu);
    }

    void free() {
        for (int gpu = 0; gpu < addresses.length(); gpu++) {
            long address = addresses.getAndSet(gpu, 0);
            if (address != 0) {
                GpuHeap.of(gpu).free(address, bytes);
            }
        }
    }
}
