package dev.nd4jrust.nativeops;

import org.bytedeco.javacpp.Pointer;

/** A pointer to bytes that keeps their owner from being collected. */
final class KeepingPointer extends Pointer {
    /** It is here only to stay reachable. */
    private final Object owner;

    /** A size of 0 stands for an unknown one. */
    KeepingPointer(Object owner, long address, long bytes) {
        this.owner = owner;
        this.address = address;
        limit = bytes;
        capacity = bytes;
    }

    @Override
    public int sizeof() {
        return 1;
    }
}
