package dev.nd4jrust.memory;

/**
 * Carves small buffers out of shared blocks, because registering a block with the collector costs more than a small op.
 *
 * <p>A slab is freed when none of its buffers is reachable, so one that lives long pins the rest. Slabs are therefore
 * only a few times the size of their buffers, and each range of sizes has its own. Each thread has one set.
 */
final class Slabs {
    static final long LARGEST = 4096;

    private static final long TINY = 128;
    private static final long SMALL = 1024;
    private static final ThreadLocal<Slabs> OF_THREAD = ThreadLocal.withInitial(Slabs::new);

    private final Slab tiny = new Slab(4096, 16);
    private final Slab small = new Slab(8192, 64);
    private final Slab medium = new Slab(16384, 64);

    private Slabs() {
    }

    /** Returns zeroed storage of at most {@link #LARGEST} bytes. */
    static Storage carve(long bytes) {
        Slabs slabs = OF_THREAD.get();
        if (bytes <= TINY) {
            return slabs.tiny.carve(bytes);
        }
        return bytes <= SMALL ? slabs.small.carve(bytes) : slabs.medium.carve(bytes);
    }

    private static final class Slab {
        private final long size;
        private final long alignment;
        private Lease lease;
        private long start;
        private long used;

        Slab(long size, long alignment) {
            this.size = size;
            this.alignment = alignment;
            used = size;
        }

        Storage carve(long bytes) {
            // An empty buffer gets room too: JavaCPP reads a pointer with no capacity as one element.
            long padded = (Math.max(bytes, 1) + alignment - 1) & -alignment;
            if (used + padded > size) {
                Block block = Block.allocate(size, true);
                lease = Lease.lasting(block);
                start = block.address();
                used = 0;
            }
            long address = start + used;
            used += padded;
            return new Storage(lease, address, bytes, null, null);
        }
    }
}
