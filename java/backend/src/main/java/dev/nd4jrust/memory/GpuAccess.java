package dev.nd4jrust.memory;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.nd4j.nativeblas.RustCuda;

/**
 * The operands of one piece of work on this thread's GPU. They are locked, in one order for all threads, from before
 * they are brought up to date until the work is queued, so threads may use separate views of a buffer at once.
 */
public final class GpuAccess {
    /**
     * An input up to this size that is current on the host stays there, and the op gets its value. Such inputs are
     * mostly scalars, axes and shapes, which an op would otherwise have to read back.
     */
    private static final long SMALL_BYTES = 64;

    private static final Comparator<Operand> LOCK_ORDER = Comparator.comparingLong(operand -> operand.residency.number);

    private final List<Operand> operands = new ArrayList<>();

    /** Pins and adds a range of a storage's bytes. One that does not lie inside is cut, for the op to refuse. */
    public Operand add(Storage storage, long from, long to, boolean written) {
        long start = Math.min(Math.max(from, 0), storage.bytes());
        Operand operand = new Operand(storage, start, Math.min(Math.max(to, start), storage.bytes()), written);
        operands.add(operand);
        return operand;
    }

    /** Forgets the operands. */
    public void clear() {
        operands.clear();
    }

    /**
     * Gives each operand an address, and runs work that uses them.
     *
     * @param writing whether the work writes to the operands that were added as written, and is not a mere query
     */
    public void run(int gpu, boolean writing, Runnable work) {
        lock();
        try {
            Operand previous = null;
            for (Operand operand : operands) {
                operand.onHost = staysOnHost(operand.residency);
                operand.bring(gpu, previous);
                previous = operand;
            }
            try {
                work.run();
            } finally {
                for (Operand operand : operands) {
                    if (writing && operand.written) {
                        operand.residency.wroteOnGpu(gpu, operand.from, operand.to);
                    }
                }
            }
        } finally {
            unlock();
        }
    }

    /** Copies bytes on the GPU, unless only the host has them and the target is current there. */
    public static void copy(Storage source, long sourceStart, Storage target, long targetStart, long bytes) {
        GpuAccess access = new GpuAccess();
        Operand from = access.add(source, sourceStart, sourceStart + bytes, false);
        Operand to = access.add(target, targetStart, targetStart + bytes, true);
        int gpu = Gpus.current();
        access.lock();
        try {
            boolean onlyOnHost = from.residency.isOnHost() && !from.residency.isOn(gpu);
            if (onlyOnHost && to.residency.isOnHost()) {
                from.residency.updateHost();
                to.residency.overwriteOnHost(to.from, to.to);
                RawMemory.copy(source.address() + from.from, target.address() + to.from, bytes);
            } else {
                long origin = from.residency.updateGpu(gpu, from.from, from.to) + from.from;
                RustCuda.copy(gpu, origin, to.residency.overwriteOnGpu(gpu, to.from, to.to) + to.from, bytes);
                to.residency.wroteOnGpu(gpu, to.from, to.to);
            }
        } finally {
            access.unlock();
            Reference.reachabilityFence(access);
        }
    }

    private boolean staysOnHost(Residency residency) {
        if (residency.bytes() > SMALL_BYTES || !residency.isOnHost()) {
            return false;
        }
        for (Operand operand : operands) {
            if (operand.written && operand.residency == residency) {
                return false;
            }
        }
        return true;
    }

    private void lock() {
        operands.sort(LOCK_ORDER);
        for (Operand operand : operands) {
            operand.residency.lock.lock();
        }
    }

    private void unlock() {
        for (Operand operand : operands) {
            operand.residency.lock.unlock();
        }
    }

    /** A range of a storage, and where the work finds that storage. */
    public static final class Operand {
        /** It is here only to stay reachable. */
        private final Object pin;

        private final Residency residency;
        private final long from;
        private final long to;
        private final boolean written;
        private boolean onHost;
        private long address;

        private Operand(Storage storage, long from, long to, boolean written) {
            pin = storage.pin();
            residency = storage.residency();
            this.from = from;
            this.to = to;
            this.written = written;
        }

        /** Returns whether the work is to take the bytes from the host. */
        public boolean isOnHost() {
            return onHost;
        }

        /** Returns what must be added to an address in the host's bytes to find the same byte for the work. */
        public long displacement() {
            return address - residency.hostAddress();
        }

        /** An op in place names a range twice, and shared memory would be uploaded for each. */
        private void bring(int gpu, Operand previous) {
            if (previous != null && previous.residency == residency && previous.from == from && previous.to == to) {
                address = previous.address;
            } else if (onHost) {
                residency.updateHost();
                address = residency.hostAddress();
            } else {
                address = residency.updateGpu(gpu, from, to);
            }
        }
    }
}
