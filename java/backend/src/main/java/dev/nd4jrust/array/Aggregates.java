package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Sums and averages of several arrays, as parallel training combines its workers' parameters. */
final class Aggregates {
    private static final NativeOp MEAN = NativeOp.named("mergeavg");
    private static final NativeOp SUM = NativeOp.named("mergeadd");

    private Aggregates() {
    }

    /** Adds the arrays to the target. */
    static INDArray accumulate(INDArray target, INDArray[] arrays) {
        return target.addi(combine(SUM, target, arrays).castTo(target.dataType()));
    }

    /** Overwrites each array, and the target unless it is null, with the mean of the arrays. */
    static INDArray average(INDArray target, INDArray[] arrays) {
        INDArray mean = combine(MEAN, target, arrays);
        for (INDArray array : arrays) {
            Rearrangements.copy(mean.reshape('c', array.shape()), array);
        }
        if (target != null) {
            Rearrangements.copy(mean, target);
        }
        return target;
    }

    /** The arrays need only have as many elements as the target; the result has its shape. */
    private static INDArray combine(NativeOp op, INDArray target, INDArray[] arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("There are no arrays to combine");
        }
        INDArray model = target == null ? arrays[0] : target;
        INDArray[] alike = new INDArray[arrays.length];
        for (int i = 0; i < arrays.length; i++) {
            if (arrays[i].length() != model.length()) {
                throw new ND4JIllegalStateException("Array " + i + " of shape " + Arrays.toString(arrays[i].shape())
                        + " cannot be combined with one of shape " + Arrays.toString(model.shape()));
            }
            alike[i] = arrays[i].reshape('c', model.shape());
            if (alike[i].dataType() != alike[0].dataType()) {
                throw new IllegalArgumentException(
                        "Array " + i + " is " + alike[i].dataType() + ", but array 0 is " + alike[0].dataType());
            }
        }
        return Rearrangements.callOn(op, alike).results()[0];
    }
}
