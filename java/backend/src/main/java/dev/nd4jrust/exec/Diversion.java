package dev.nd4jrust.exec;

import dev.nd4jrust.random.RandomState;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Takes over the running of a thread's calls, but for those with strings. See {@link OpCall#divert}. */
public interface Diversion {
    /** Is told of each array that is added to a call. */
    default void added(INDArray array, boolean output) {
    }

    /** Runs a sealed frame. {@code random} is the call's generator, or null. */
    void execute(long frame, RandomState random);
}
