package dev.nd4jrust.benchmarks;

import java.util.Arrays;
import java.util.stream.DoubleStream;

/** Finds the median time of a call, once it has stopped getting faster. */
final class Timer {
    /** Short calls are timed in runs of about this long, so that the clock's own cost does not count. */
    static final long SAMPLE_NANOS = 200_000;
    private static final int LEAST_SAMPLES = 3;
    /** Compilation and the first touch of fresh memory can hold a call at a false plateau for several windows. */
    private static final int LEAST_WARM_UP_WINDOWS = 10;
    private static final int MOST_WARM_UP_WINDOWS = 20;
    private static final int TRIAL_WINDOWS = 3;
    private static final int STEADY_WINDOWS = 2;
    private static final double IMPROVEMENT = 0.95;

    private final Runnable call;
    private final Runnable finish;
    private final long windowNanos;
    private long callsPerSample = 1;

    /** {@code finish} ends each run of calls, and waits for any work that they have only queued. */
    Timer(Runnable call, Runnable finish, long windowNanos) {
        this.call = call;
        this.finish = finish;
        this.windowNanos = windowNanos;
    }

    /** The best median of a few windows, which is enough to rank builds and settings. */
    double trialNanos() {
        long end = System.nanoTime() + TRIAL_WINDOWS * windowNanos;
        double best = Double.POSITIVE_INFINITY;
        do {
            best = Math.min(best, warmUp());
        } while (System.nanoTime() < end);
        return best;
    }

    /** The warm-up's bounds are times, since a slow call outlasts a window. */
    double medianNanos() {
        long start = System.nanoTime();
        double best = Double.POSITIVE_INFINITY;
        int steady = 0;
        int windows = MOST_WARM_UP_WINDOWS;
        while (System.nanoTime() - start < windows * windowNanos) {
            double median = warmUp();
            steady = median < IMPROVEMENT * best ? 0 : steady + 1;
            best = Math.min(best, median);
            windows = steady < STEADY_WINDOWS ? MOST_WARM_UP_WINDOWS : LEAST_WARM_UP_WINDOWS;
        }
        return measure(2 * windowNanos, LEAST_SAMPLES);
    }

    private double warmUp() {
        double median = measure(windowNanos, 1);
        callsPerSample = Math.max(1, (long) (SAMPLE_NANOS / median));
        return median;
    }

    private double measure(long nanos, int leastSamples) {
        DoubleStream.Builder samples = DoubleStream.builder();
        long end = System.nanoTime() + nanos;
        for (int count = 0; count < leastSamples || System.nanoTime() < end; count++) {
            long start = System.nanoTime();
            for (long k = 0; k < callsPerSample; k++) {
                call.run();
            }
            finish.run();
            samples.add((double) (System.nanoTime() - start) / callsPerSample);
        }
        double[] times = samples.build().toArray();
        Arrays.sort(times);
        return times[times.length / 2];
    }
}
