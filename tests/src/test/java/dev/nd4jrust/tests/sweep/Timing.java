package dev.nd4jrust.tests.sweep;

/** The least time that a job's call takes on the running backend. */
final class Timing {
    /** Short calls are timed in runs of about this long, so that the clock's own cost does not count. */
    private static final long SAMPLE_NANOS = 20_000;
    /** Sampling goes on for this long, by the number of samples so far, so that a slow call is repeated less. */
    private static final long[] WINDOW_NANOS = {1, 200_000_000, 20_000_000, 20_000_000, 3_000_000};

    final double nanos;
    final long elements;

    private Timing(double nanos, long elements) {
        this.nanos = nanos;
        this.elements = elements;
    }

    static Timing of(Job job) {
        Job.Call call = job.prepare();
        double least = Double.POSITIVE_INFINITY;
        long spent = 0;
        for (int samples = 0; spent < WINDOW_NANOS[Math.min(samples, WINDOW_NANOS.length - 1)]; samples++) {
            long calls = Math.max(1, (long) (SAMPLE_NANOS / least));
            long start = System.nanoTime();
            for (long k = 0; k < calls; k++) {
                call.run.run();
            }
            long taken = System.nanoTime() - start;
            least = Math.min(least, (double) taken / calls);
            // A pause for the compiler or the collector does not use up the window.
            spent += Math.min(taken, (long) (2 * least * calls));
        }
        return new Timing(least, call.elements);
    }
}
