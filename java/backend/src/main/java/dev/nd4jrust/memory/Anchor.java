package dev.nd4jrust.memory;

import java.nio.ByteBuffer;
import org.bytedeco.javacpp.Pointer;

/**
 * A pointer that keeps its memory from the collector, as do all the copies and casts that are made of it.
 *
 * <p>JavaCPP links a copy to its original only if the original has a deallocator. Registering one takes a global lock,
 * and hands the pointer to any open {@code PointerScope}. A copy of a pointer that has one gets its own for nothing.
 */
class Anchor extends Pointer {
    private static final Pointer WITH_DEALLOCATOR = new Pointer(ByteBuffer.allocateDirect(1));

    /** It is here only to stay reachable. */
    private final Object memory;

    Anchor(Object memory, long address, long bytes) {
        super(WITH_DEALLOCATOR);
        this.memory = memory;
        this.address = address;
        limit = bytes;
        capacity = bytes;
    }

    @Override
    public final int sizeof() {
        return 1;
    }

    /** Does nothing: the memory is not the pointer's to free. */
    @Override
    public final void deallocate(boolean reallyDeallocate) {
    }

    @Override
    public final boolean releaseReference() {
        return false;
    }
}
