package dev.nd4jrust.tests.reference;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** The ways in which the same values can lie in memory. */
public enum Layout {
    /** Contiguous, last axis fastest. */
    C_ORDER,
    /** Contiguous, first axis fastest. */
    F_ORDER,
    /** A view with an offset that takes every other element along the last axis. */
    STRIDED;

    /** Makes an array of these values on the running backend. Scalars, strings and empty arrays have one layout. */
    public INDArray create(Values values) {
        INDArray array = values.toArray();
        if (this == C_ORDER || array.isEmpty() || array.rank() == 0 || array.isS()) {
            return array;
        }
        if (this == F_ORDER) {
            return array.dup('f');
        }
        int last = array.rank() - 1;
        long[] wide = values.shape();
        wide[last] = 2 * wide[last] + 1;
        INDArrayIndex[] everyOther = new INDArrayIndex[wide.length];
        Arrays.fill(everyOther, NDArrayIndex.all());
        everyOther[last] = NDArrayIndex.interval(1, 2, wide[last]);
        return Nd4j.create(values.type(), wide).get(everyOther).assign(array);
    }

    /** The layout so many places after this one, going round: it gives neighbouring operands different layouts. */
    public Layout plus(int places) {
        return values()[(ordinal() + places) % values().length];
    }
}
