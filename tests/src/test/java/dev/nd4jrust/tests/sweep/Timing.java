package dev.nd4jrust.tests.sweep;

/** The least time that a job's call takes on the running backend. */
final class Timing {
    /** Short calls are timed in runs of about this long, so that the clock's own cost does not count. */
    private static final long SAMPLE_NANOS = 20_000;
    private static final long WINDOW_NANOS = 3_000_000;
    /** A slow call is given this long for its few samples. */
    private static final long MOST_NANOS = 20_000_000;
    private static final int LEAST_SAMPLES = 4;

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
        for (int samples = 0; spent < (samples < LEAST_SAMPLES ? MOST_NANOS : WINDOW_NANOS); samples++) {
            long calls = Math.max(1, (long) (SAMPLE_NANOS / least));
            long start = System.nanoTime();
            for (long k = 0; k < calls; k++) {
                call.run.run();
            }
            long taken = System.nanoTime() - start;
            least = Math.min(least, (double) taken / calls);
            spent += taken;
        }
        return new Timing(least, call.elements);
    }
}
