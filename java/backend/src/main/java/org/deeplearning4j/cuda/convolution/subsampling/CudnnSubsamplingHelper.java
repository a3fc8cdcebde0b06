package org.deeplearning4j.cuda.convolution.subsampling;

import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.convolution.subsampling.SubsamplingHelper;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Leaves pooling to the plain layer, which is one op already. A helper is never told whether padding counts towards an
 * average. DL4J would log warnings if this class were missing.
 */
public final class CudnnSubsamplingHelper extends FusedHelper implements SubsamplingHelper {
    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnSubsamplingHelper(Object[] arguments) {
    }

    @Override
    public boolean checkSupported() {
        return false;
    }

    @Override
    public INDArray activate(INDArray input, boolean training, int[] kernel, int[] strides, int[] padding,
            PoolingType type, ConvolutionMode mode, int[] dilation, CNN2DFormat format, LayerWorkspaceMgr workspaces) {
        return null;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray epsilon, int[] kernel, int[] strides,
            int[] padding, PoolingType type, ConvolutionMode mode, int[] dilation, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        return null;
    }
}
