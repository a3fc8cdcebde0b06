package dev.nd4jrust.tests.sweep;

import java.util.function.IntFunction;

/** Something to time, at any size. Its small size has scale 1. */
public final class Subject {
    final String name;
    final int largeScale;
    final double costExponent;
    final IntFunction<Job> atScale;

    /**
     * Describes a subject.
     *
     * @param largeScale the scale of the large size, or 1 if no size grows
     * @param costExponent the power of the number of elements with which the job's own work grows
     */
    public Subject(String name, int largeScale, double costExponent, IntFunction<Job> atScale) {
        this.name = name;
        this.largeScale = largeScale;
        this.costExponent = costExponent;
        this.atScale = atScale;
    }
}
