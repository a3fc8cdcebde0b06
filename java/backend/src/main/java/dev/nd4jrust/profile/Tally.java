package dev.nd4jrust.profile;

/** A number of things and their bytes, or a change in them. */
final class Tally {
    static final Tally NONE = new Tally(0, 0);

    final long count;
    final long bytes;

    Tally(long count, long bytes) {
        this.count = count;
        this.bytes = bytes;
    }

    Tally plus(Tally other) {
        return new Tally(count + other.count, bytes + other.bytes);
    }

    Tally negated() {
        return new Tally(-count, -bytes);
    }

    Tally max(Tally other) {
        return new Tally(Math.max(count, other.count), Math.max(bytes, other.bytes));
    }

    boolean isNone() {
        return count == 0 && bytes == 0;
    }
}
