package org.deeplearning4j.cuda.dropout;

import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.conf.dropout.DropoutHelper;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Leaves dropout to DL4J, so that a seed gives the same masks as on nd4j-native, and schedules work: a helper is not
 * told the scheduled rate. DL4J would log warnings if this class were missing.
 */
public final class CudnnDropoutHelper extends FusedHelper implements DropoutHelper {
    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnDropoutHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported() {
        return false;
    }

    @Override
    public void applyDropout(INDArray input, INDArray result, double retainProbability) {
        throw new UnsupportedOperationException("Dropout is not fused");
    }

    @Override
    public void backprop(INDArray gradientAtOutput, INDArray gradientAtInput) {
        throw new UnsupportedOperationException("Dropout is not fused");
    }
}
