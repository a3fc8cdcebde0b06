package dev.nd4jrust.memory;

/** A block in the form that nd4j-api passes memory round in. */
final class BlockPointer extends Anchor {
    private final Lease lease;

    private BlockPointer(Lease lease, long address, long bytes) {
        super(lease, address, bytes);
        this.lease = lease;
    }

    static BlockPointer allocate(long bytes, boolean zeroed) {
        Block block = Block.allocate(Math.max(bytes, 1), zeroed);
        return new BlockPointer(Lease.of(block), block.address(), bytes);
    }

    Lease lease() {
        return lease;
    }

    /** By this a buffer that was made on a copy of the pointer learns that the memory is released. */
    @Override
    public int referenceCount() {
        return isNull() ? -1 : 0;
    }
}
