package dev.nd4jrust.memory;

import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Knows which arrays of a circular workspace have been overwritten by newer ones. */
final class Ring {
    private final String workspaceId;
    private final long size;

    /** Positions count on from lap to lap. */
    private long lapStart;

    private volatile long newestEnd;

    Ring(String workspaceId, long size) {
        this.workspaceId = workspaceId;
        this.size = size;
    }

    /** Notes a new array, and returns a check that throws once a later one has reached it. */
    Runnable add(long offset, long bytes) {
        if (lapStart + offset < newestEnd) {
            lapStart += size;
        }
        long start = lapStart + offset;
        newestEnd = start + bytes;
        return () -> {
            if (newestEnd > start + size) {
                throw new ND4JIllegalStateException("The array was overwritten: circular workspace " + workspaceId
                        + " has come round to it again. detach() an array that must last longer");
            }
        };
    }
}
