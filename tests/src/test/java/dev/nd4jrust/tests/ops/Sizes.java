package dev.nd4jrust.tests.ops;

import java.util.Arrays;

/** Encodes, in a plain {@code long}, a size that is multiplied by a run's scale: 0 for empty, 1 for small. */
final class Sizes {
    /** Far from any number that an op is given in earnest, the least and greatest LONG included. */
    private static final long GROWING = -0x5EED_0000_0000_0000L;

    private Sizes() {
    }

    static long growing(int size) {
        return GROWING + size;
    }

    static boolean grows(long size) {
        return size >= GROWING && size <= GROWING + Integer.MAX_VALUE;
    }

    static long resolve(long size, int scale) {
        return grows(size) ? (size - GROWING) * scale : size;
    }

    static long[] resolve(long[] sizes, int scale) {
        return Arrays.stream(sizes).map(size -> resolve(size, scale)).toArray();
    }
}
