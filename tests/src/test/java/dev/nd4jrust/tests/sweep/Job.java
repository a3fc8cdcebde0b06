package dev.nd4jrust.tests.sweep;

import java.io.Serializable;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;

/** One call at one size, which either backend can set up and repeat. */
public interface Job extends Serializable {
    /** Makes the arrays on the running backend. */
    Call prepare();

    /** A call that is ready to be repeated. */
    final class Call {
        final Runnable run;
        final long elements;

        /** Takes the call, and the arrays that it reads or writes, of which some may be null. */
        public Call(Runnable run, INDArray... arrays) {
            this.run = run;
            elements = Arrays.stream(arrays).mapToLong(array -> array == null ? 0 : array.length()).sum();
        }
    }
}
