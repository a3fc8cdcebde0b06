package org.deeplearning4j.cuda.normalization;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.normalization.BatchNormalizationHelper;
import org.deeplearning4j.nn.params.BatchNormalizationParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Runs a batch-norm layer as one op forward and one backward. The layer itself updates its running statistics. */
public final class CudnnBatchNormalizationHelper extends FusedHelper implements BatchNormalizationHelper {
    private static final NativeOp FORWARD = NativeOp.named("rust.batch_norm");
    private static final NativeOp BACKWARD = NativeOp.named("rust.batch_norm_bp");
    private static final int IMAGE_RANK = 4;

    /** The statistics that the last forward pass used. They outlive its workspaces. */
    private INDArray mean;
    private INDArray variance;
    /** The statistics of the batch: the same arrays, unless the last forward pass used the running ones. */
    private INDArray batchMean;
    private INDArray batchVariance;
    private int forwardChannelAxis;

    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnBatchNormalizationHelper(Object[] arguments) {
    }

    /** Declines fixed gamma and beta, which the layer does not always pass on, and itself applies only in part. */
    @Override
    public boolean checkSupported(double epsilon, boolean fixedGammaBeta) {
        return !fixedGammaBeta;
    }

    @Override
    public INDArray preOutput(INDArray x, boolean training, long[] shape, INDArray gamma, INDArray beta,
            INDArray runningMean, INDArray runningVariance, double decay, double epsilon, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        if (mean == null || !mean.equalShapes(runningMean)) {
            DataType type = widened(x.dataType());
            mean = Nd4j.createUninitializedDetached(type, 'c', runningMean.shape());
            variance = Nd4j.createUninitializedDetached(type, 'c', runningMean.shape());
        }
        forwardChannelAxis = channelAxis(x, format, gamma);
        INDArray y = workspaces.createUninitialized(ArrayType.ACTIVATIONS, x.dataType(), x.shape(), x.ordering());
        OpCall call = FORWARD.call().in(x).in(gamma).in(beta);
        if (!training) {
            call.in(runningMean).in(runningVariance);
        }
        call.out(y).out(mean).out(variance).ints(forwardChannelAxis).reals(epsilon).run();
        batchMean = training ? mean : null;
        batchVariance = training ? variance : null;
        return y;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray x, INDArray dy, long[] shape, INDArray gamma,
            INDArray beta, INDArray dgamma, INDArray dbeta, double epsilon, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        if (x.rank() != IMAGE_RANK || mean == null) {
            return null;
        }
        int channelAxis = channelAxis(x, format, gamma);
        // An NHWC layer on a matrix passes [batch, 1, 1, channels] here, but wants [batch, channels, 1, 1] back.
        long[] dxShape = channelAxis == forwardChannelAxis ? x.shape() : new long[] {x.size(0), gamma.length(), 1, 1};
        INDArray dx = workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, x.dataType(), dxShape, dy.ordering());
        boolean measured = batchMean != null;
        INDArray measuredMean = measured ? batchMean : Nd4j.createUninitializedDetached(mean.dataType(), mean.shape());
        INDArray measuredVariance =
                measured ? batchVariance : Nd4j.createUninitializedDetached(mean.dataType(), mean.shape());
        OpCall call = BACKWARD.call().in(x).in(dy).in(gamma).in(mean).in(variance).out(dx).out(dgamma).out(dbeta);
        if (!measured) {
            call.out(measuredMean).out(measuredVariance);
        }
        call.ints(channelAxis).reals(epsilon).bools(!measured).run();
        batchMean = measuredMean;
        batchVariance = measuredVariance;

        Gradient gradient = new DefaultGradient();
        gradient.setGradientFor(BatchNormalizationParamInitializer.GAMMA, dgamma);
        gradient.setGradientFor(BatchNormalizationParamInitializer.BETA, dbeta);
        return new Pair<>(gradient, dx);
    }

    @Override
    public INDArray getMeanCache(DataType type) {
        return batchMean.castTo(type);
    }

    @Override
    public INDArray getVarCache(DataType type) {
        return batchVariance.castTo(type);
    }

    /** The forward pass gets a matrix as [batch, channels, 1, 1], whatever the format. */
    private static int channelAxis(INDArray x, CNN2DFormat format, INDArray gamma) {
        int last = IMAGE_RANK - 1;
        return format == CNN2DFormat.NHWC && x.size(last) == gamma.length() ? last : 1;
    }
}
