package dev.nd4jrust.memory;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.nd4j.nativeblas.RustCuda;
import org.nd4j.nativeblas.RustMemory;

/**
 * Knows where the bytes of one {@link Storage} are current, and copies them when another side needs them.
 *
 * <p>The sides are the host and each GPU. Each has one range of bytes that others have written since it was current.
 * A side is made wholly current before it is written, so a range may take in unchanged bytes without harm. A new
 * storage has no such ranges, and nothing is copied for it: a side that must start as zeros clears itself.
 *
 * <p>Memory that user code can reach without telling us is <em>shared</em>. The host is then always current: each op
 * uploads the bytes that it spans, and downloads those that it writes.
 *
 * <p>Whoever calls a method holds a pin on the storage. Unless the method takes the lock itself, they also hold that
 * until the access is done, or is queued on the GPU.
 */
public final class Residency {
    private static final AtomicLong MADE = new AtomicLong();

    /** The order in which an op locks its operands. */
    final long number = MADE.getAndIncrement();

    final ReentrantLock lock = new ReentrantLock();

    private final long hostAddress;
    private final long bytes;
    private final Twins twins;
    private final long twinOffset;
    private final boolean foreign;
    private final boolean zeroed;
    private final Side host = new Side();
    private final Side[] gpus = new Side[Gpus.count()];

    /** All that was ever written: what a GPU lacks when it first comes to the storage. */
    private final Side newcomer = new Side();

    private boolean escaped;
    private int lastWriter;
    private int home = -1;

    Residency(Block block, long address, long bytes, boolean zeroed) {
        hostAddress = address;
        this.bytes = bytes;
        this.zeroed = zeroed;
        foreign = block.twins() == null;
        twinOffset = foreign ? 0 : address - block.address();
        twins = foreign ? new Twins(bytes) : block.twins();
        if (foreign) {
            Collector.CLEANER.register(this, twins::free);
            updateHost();
        }
    }

    /** Makes the host's bytes current. */
    public void readOnHost() {
        lock.lock();
        try {
            updateHost();
        } finally {
            lock.unlock();
        }
    }

    /** Prepares the host to overwrite a range of bytes, and keeps ops on other threads out until {@link #endWrite}. */
    public void beginWrite(long from, long to) {
        lock.lock();
        try {
            overwriteOnHost(from, to);
        } catch (RuntimeException | Error failure) {
            lock.unlock();
            throw failure;
        }
    }

    /** Ends what {@link #beginWrite} began. */
    public void endWrite() {
        lock.unlock();
    }

    /** Notes that user code has the host's address, and may read or write there at any time. */
    void escape() {
        lock.lock();
        try {
            updateHost();
            escaped = true;
        } finally {
            lock.unlock();
        }
    }

    /** Notes that user code has written to the host's bytes, and will say so whenever it does again. */
    void tagHost() {
        updateHost();
        missOnGpus(0, bytes);
        escaped = false;
    }

    boolean isShared() {
        return foreign || escaped;
    }

    boolean isOnHost() {
        return !host.isStale();
    }

    boolean isOn(int gpu) {
        return !isShared() && !(gpus[gpu] == null ? newcomer : gpus[gpu]).isStale();
    }

    /** The GPU that last used the bytes, or the thread's own if none has. */
    int home() {
        return home < 0 ? Gpus.current() : home;
    }

    void setHome(int gpu) {
        home = gpu;
    }

    long hostAddress() {
        return hostAddress;
    }

    long bytes() {
        return bytes;
    }

    void updateHost() {
        if (zeroed && !host.used && !host.lacks(0, bytes)) {
            RustMemory.zero(hostAddress, bytes);
        }
        host.used = true;
        if (host.isStale()) {
            download(lastWriter, host.from, host.to);
            host.setCurrent();
        }
    }

    void overwriteOnHost(long from, long to) {
        if (from == 0 && to == bytes) {
            host.setCurrent();
        }
        updateHost();
        missOnGpus(from, to);
    }

    private void missOnGpus(long from, long to) {
        newcomer.miss(from, to);
        for (Side side : gpus) {
            if (side != null) {
                side.miss(from, to);
            }
        }
    }

    /** Makes a range of bytes current on a GPU, and returns the address there of the storage's first byte. */
    long updateGpu(int gpu, long from, long to) {
        long address = gpuAddress(gpu);
        Side side = side(gpu);
        home = gpu;
        if (isShared()) {
            upload(gpu, from, to);
            return address;
        }
        if (zeroed && !side.used && !side.lacks(0, bytes)) {
            RustCuda.zero(gpu, address, bytes);
        }
        side.used = true;
        if (side.isStale()) {
            updateHost();
            upload(gpu, side.from, side.to);
            side.setCurrent();
        }
        return address;
    }

    /** As {@link #updateGpu}, for a range whose old contents are not needed. */
    long overwriteOnGpu(int gpu, long from, long to) {
        if (from > 0 || to < bytes) {
            return updateGpu(gpu, from, to);
        }
        long address = gpuAddress(gpu);
        side(gpu).setCurrent();
        home = gpu;
        return address;
    }

    /** Notes that work on a GPU, which was current, has written to a range. */
    void wroteOnGpu(int gpu, long from, long to) {
        if (isShared()) {
            download(gpu, from, to);
            return;
        }
        lastWriter = gpu;
        host.miss(from, to);
        missOnGpus(from, to);
        gpus[gpu].setCurrent();
    }

    private Side side(int gpu) {
        if (gpus[gpu] == null) {
            gpus[gpu] = new Side();
            gpus[gpu].miss(newcomer.from, newcomer.to);
        }
        return gpus[gpu];
    }

    private long gpuAddress(int gpu) {
        return twins.address(gpu) + twinOffset;
    }

    private void upload(int gpu, long from, long to) {
        RustCuda.upload(gpu, hostAddress + from, gpuAddress(gpu) + from, to - from);
        Reference.reachabilityFence(this);
    }

    private void download(int gpu, long from, long to) {
        RustCuda.download(gpu, gpuAddress(gpu) + from, hostAddress + from, to - from);
        Reference.reachabilityFence(this);
    }

    /** One copy of the bytes, and the range of them that is out of date. */
    private static final class Side {
        private boolean used;
        private long from;
        private long to;

        boolean isStale() {
            return from < to;
        }

        boolean lacks(long start, long end) {
            return from <= start && end <= to;
        }

        void miss(long start, long end) {
            if (start < end) {
                from = isStale() ? Math.min(from, start) : start;
                to = Math.max(to, end);
            }
        }

        void setCurrent() {
            used = true;
            from = 0;
            to = 0;
        }
    }
}
