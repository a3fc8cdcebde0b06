package org.deeplearning4j.cuda.normalization;

import dev.nd4jrust.array.BufferedArray;
import dev.nd4jrust.exec.NativeOp;
import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.normalization.LocalResponseNormalizationHelper;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Runs a local response normalisation layer as one op forward and one backward.
 *
 * <p>The layer never tells its helper whether images are NCHW or NHWC, and a shape cannot tell. So the helper leaves
 * the first pass to the plain layer, whose first act is to ask the input for the size of its channel axis.
 */
public final class CudnnLocalResponseNormalizationHelper extends FusedHelper
        implements LocalResponseNormalizationHelper {
    private static final NativeOp FORWARD = NativeOp.named("rust.local_response");
    private static final NativeOp BACKWARD = NativeOp.named("rust.local_response_bp");
    private static final int UNKNOWN = -1;

    private int channelAxis = UNKNOWN;

    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnLocalResponseNormalizationHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported(double bias, double window, double alpha, double beta) {
        return window >= 0;
    }

    @Override
    public INDArray activate(INDArray x, boolean training, double bias, double window, double alpha, double beta,
            LayerWorkspaceMgr workspaces) {
        if (channelAxis == UNKNOWN) {
            ((BufferedArray) x).onNextSize(axis -> channelAxis = axis);
            return null;
        }
        INDArray y = workspaces.createUninitialized(ArrayType.ACTIVATIONS, x.dataType(), x.shape(), x.ordering());
        FORWARD.call().in(x).out(y).ints((long) window / 2, channelAxis).reals(bias, alpha, beta).run();
        return y;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray x, INDArray dy, double bias, double window, double alpha,
            double beta, LayerWorkspaceMgr workspaces) {
        if (channelAxis == UNKNOWN) {
            return null;
        }
        INDArray dx =
                workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, dy.dataType(), dy.shape(), dy.ordering());
        BACKWARD.call().in(x).in(dy).out(dx).ints((long) window / 2, channelAxis).reals(bias, alpha, beta).run();
        return new Pair<>(new DefaultGradient(), dx);
    }
}
