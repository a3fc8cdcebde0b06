package dev.nd4jrust.graph;

/**
 * The plan for one request, and when to make one. A request that comes only once is not worth it, and each plan that
 * fails early doubles the wait for the next: so a graph that cannot keep a plan costs little more than it did without.
 */
final class Planning {
    private static final int LONGEST_WAIT = 1 << 10;
    /** A plan has paid for itself after this many runs. */
    private static final int WORTHWHILE_RUNS = 4;

    private Plan plan;
    private long runs;
    private int wait = 1;
    private int waited;

    /** Returns the plan, for one run, or null if there is none. */
    Plan use() {
        runs++;
        return plan;
    }

    /** Tells whether the interpreted run that is about to start should be recorded. */
    boolean isDue() {
        return ++waited > wait;
    }

    /** Takes the outcome of a recording, which may be null. */
    void recorded(Plan made) {
        plan = made;
        runs = 0;
        if (made == null) {
            discard();
        }
    }

    void discard() {
        wait = plan != null && runs > WORTHWHILE_RUNS ? 1 : Math.min(2 * wait, LONGEST_WAIT);
        waited = 0;
        if (plan != null) {
            plan.close();
            plan = null;
        }
    }
}
