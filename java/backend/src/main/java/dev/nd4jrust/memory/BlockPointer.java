package dev.nd4jrust.memory;

import org.bytedeco.javacpp.Pointer;

/** A block in the form that nd4j-api passes memory round in. */
final class BlockPointer extends Pointer {
    private final Block block;

    BlockPointer(Block block, long bytes) {
        this.block = block;
        address = block.address();
        limit = bytes;
        capacity = bytes;
    }

    Block block() {
        return block;
    }

    @Override
    public int sizeof() {
        return 1;
    }
}
