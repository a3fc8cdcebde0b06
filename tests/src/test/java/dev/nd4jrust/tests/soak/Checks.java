package dev.nd4jrust.tests.soak;

import java.util.concurrent.atomic.LongAdder;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The soak's assertions, counted. */
final class Checks {
    private final LongAdder count = new LongAdder();

    long count() {
        return count.sum();
    }

    void require(boolean condition, String complaint) {
        count.increment();
        if (!condition) {
            throw new AssertionError(complaint);
        }
    }

    void requireEveryElement(double expected, INDArray array, String what) {
        double least = array.minNumber().doubleValue();
        double most = array.maxNumber().doubleValue();
        require(least == expected && most == expected, what + " holds " + least + " to " + most + ", not " + expected);
    }

    void requireRefused(String what, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | OutOfMemoryError refusal) {
            require(!String.valueOf(refusal.getMessage()).contains("internal error"), what + ": " + refusal);
            return;
        }
        require(false, what + " was not refused");
    }
}
