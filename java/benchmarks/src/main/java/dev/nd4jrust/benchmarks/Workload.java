package dev.nd4jrust.benchmarks;

import java.util.function.Supplier;

/** A row of the table: a name, and the call to time once its operands are made. */
final class Workload {
    private final String name;
    private final Supplier<Call> setUp;

    /** The timed work. It returns an array or a number, by which the backends are compared. */
    interface Call {
        Object run();
    }

    Workload(String name, Supplier<Call> setUp) {
        this.name = name;
        this.setUp = setUp;
    }

    String name() {
        return name;
    }

    Call setUp() {
        return setUp.get();
    }
}
