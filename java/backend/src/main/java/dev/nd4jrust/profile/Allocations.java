package dev.nd4jrust.profile;

/**
 * Notes which line of Java makes each array, on all threads, from {@link #track} to {@link #close}. Views are not
 * counted, and a workspace counts as one array in place of those in it.
 *
 * <pre>{@code
 * try (Allocations allocations = Allocations.track()) {
 *     Snapshot before = allocations.snapshot();
 *     serveRequests();
 *     System.out.println(allocations.snapshot().since(before));
 * }
 * }</pre>
 */
public final class Allocations implements AutoCloseable {
    private final Ledger ledger = new Ledger(Tracked.ARRAYS);

    private Allocations() {
    }

    /** Starts tracking. Each new array then costs a stack trace. */
    public static Allocations track() {
        Allocations allocations = new Allocations();
        allocations.ledger.setTracking(true);
        return allocations;
    }

    /** Collects garbage, and returns the tracked arrays that are still reachable and not closed. */
    public Snapshot snapshot() {
        return ledger.alive();
    }

    /** Returns all the tracked arrays, alive or not: where the program allocates most. */
    public Snapshot everMade() {
        return ledger.everMade();
    }

    /** Stops tracking. Snapshots that were taken stay valid. */
    @Override
    public void close() {
        ledger.close();
    }
}
