package dev.nd4jrust.nativeops;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.RawMemory;
import dev.nd4jrust.memory.Storage;
import java.lang.ref.Reference;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.nativeblas.RustCuda;

/** Raw memory on the device that ops run on. If that is the CPU, it is the host's. */
final class DeviceMemory {
    private static final int HOST_TO_DEVICE = 1;
    private static final int DEVICE_TO_HOST = 2;
    private static final int DEVICE_TO_DEVICE = 3;
    private static final ConcurrentNavigableMap<Long, GpuBlock> BLOCKS = new ConcurrentSkipListMap<>();

    private DeviceMemory() {
    }

    static int current() {
        return Gpus.IN_USE ? Gpus.current() : 0;
    }

    static int checked(int device) {
        return CallerMemory.index(device, Math.max(Gpus.count(), 1), "device");
    }

    static Pointer allocate(long bytes, int device) {
        checked(device);
        if (!Gpus.IN_USE) {
            return OwnedMemory.allocate(bytes);
        }
        if (bytes < 0) {
            throw new IllegalArgumentException("cannot allocate " + bytes + " bytes");
        }
        long size = Math.max(bytes, 1);
        long address = RustCuda.allocate(device, size);
        if (address == 0) {
            throw new OutOfMemoryError("cannot allocate " + bytes + " bytes on GPU " + device);
        }
        BLOCKS.put(address, new GpuBlock(device, size));
        return CallerMemory.pointer(address);
    }

    static void free(Pointer memory) {
        if (!Gpus.IN_USE || Pointer.isNull(memory)) {
            OwnedMemory.free(memory);
            return;
        }
        GpuBlock block = BLOCKS.remove(memory.address());
        if (block == null) {
            throw new IllegalArgumentException(
                    "0x" + Long.toHexString(memory.address()) + " has been freed, or did not come from mallocDevice");
        }
        RustCuda.free(block.gpu, memory.address(), block.bytes);
    }

    /** {@code direction} is a {@code cudaMemcpyKind}. */
    static void copy(Pointer target, Pointer source, long bytes, int direction) {
        CallerMemory.index(direction, DEVICE_TO_DEVICE + 1, "direction");
        long from = CallerMemory.checked(source, bytes, 1, "the source");
        long to = CallerMemory.checked(target, bytes, 1, "the target");
        if (!Gpus.IN_USE || direction == 0 || bytes == 0) {
            RawMemory.copy(from, to, bytes);
        } else if (direction == HOST_TO_DEVICE) {
            RustCuda.upload(gpuOf(to, bytes), from, to, bytes);
        } else if (direction == DEVICE_TO_HOST) {
            RustCuda.download(gpuOf(from, bytes), from, to, bytes);
        } else if (gpuOf(from, bytes) == gpuOf(to, bytes)) {
            RustCuda.copy(gpuOf(to, bytes), from, to, bytes);
        } else {
            Storage relay = Storage.allocate(bytes, false);
            RustCuda.download(gpuOf(from, bytes), from, relay.address(), bytes);
            RustCuda.upload(gpuOf(to, bytes), relay.address(), to, bytes);
            relay.close();
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    static void fill(Pointer target, int value, long bytes) {
        long address = CallerMemory.checked(target, bytes, 1, "the target");
        if (bytes > 0 && Gpus.IN_USE && OwnedMemory.owner(address) == null) {
            RustCuda.fill(gpuOf(address, bytes), address, bytes, (byte) value);
        } else if (bytes > 0) {
            Pointer.memset(target, value, bytes);
        }
    }

    /** The GPU that has a range. One that is in no block of ours is taken to be on this thread's. */
    private static int gpuOf(long address, long bytes) {
        Map.Entry<Long, GpuBlock> below = BLOCKS.floorEntry(address);
        long room = below == null ? 0 : below.getKey() + below.getValue().bytes - address;
        if (room <= 0) {
            return Gpus.current();
        }
        if (bytes > room) {
            throw new IllegalArgumentException("the device's memory needs " + bytes + " bytes, but has " + room);
        }
        return below.getValue().gpu;
    }

    private static final class GpuBlock {
        final int gpu;
        final long bytes;

        GpuBlock(int gpu, long bytes) {
            this.gpu = gpu;
            this.bytes = bytes;
        }
    }
}
