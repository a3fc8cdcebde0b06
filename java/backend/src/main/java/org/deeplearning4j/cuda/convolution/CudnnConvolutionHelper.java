package org.deeplearning4j.cuda.convolution;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import org.deeplearning4j.cuda.FusedHelper;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.AlgoMode;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdDataAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.BwdFilterAlgo;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer.FwdAlgo;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.convolution.ConvolutionHelper;
import org.deeplearning4j.nn.layers.convolution.ConvolutionLayer;
import org.deeplearning4j.nn.params.ConvolutionParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.util.ConvolutionUtils;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JOpProfilerException;

/**
 * Runs a 2-D convolution layer as one op forward and one backward.
 *
 * <p>The 1-D, 3-D, transposed, depthwise and separable layers get this helper too, but already run as single ops and
 * call only {@link #activate}.
 */
public final class CudnnConvolutionHelper extends FusedHelper implements ConvolutionHelper {
    private static final NativeOp FORWARD = NativeOp.named("conv2d");
    private static final NativeOp BACKWARD = NativeOp.named("conv2d_bp");
    /** The ops' code for weights of shape [outputs, inputs, height, width]. */
    private static final int OUTPUTS_FIRST = 1;
    /** The frames above the layer's backpropGradient: two of this helper, then preOutput and preOutput4d. */
    private static final int FRAMES_ABOVE_BACKPROP = 4;

    /** Whether the last forward pass ended in the identity, whose gradient does not depend on its input. */
    private boolean linear;
    /** Whether the last pre-activations were left uncomputed for that reason. */
    private boolean skipped;

    /** Called by DL4J, with arguments that this helper does not need. */
    public CudnnConvolutionHelper(Object[] arguments) {
    }

    @Override
    public INDArray preOutput(INDArray input, INDArray weights, INDArray bias, int[] kernel, int[] strides, int[] pad,
            AlgoMode algorithms, FwdAlgo algorithm, ConvolutionMode mode, int[] dilation, CNN2DFormat format,
            LayerWorkspaceMgr workspaces) {
        if (mode == ConvolutionMode.Causal) {
            return null;
        }
        int[] size = ConvolutionUtils.getOutputSize(input, kernel, strides, pad, mode, dilation, format);
        long[] shape = format == CNN2DFormat.NCHW
                ? new long[] {input.size(0), weights.size(0), size[0], size[1]}
                : new long[] {input.size(0), size[0], size[1], weights.size(0)};
        INDArray output = workspaces.createUninitialized(ArrayType.ACTIVATIONS, weights.dataType(), shape, 'c');
        // The layer repeats its forward pass during backpropagation, only to differentiate its activation function.
        skipped = linear && calledForBackpropagation();
        if (!skipped) {
            OpCall call = FORWARD.call().in(input).in(weights).in(bias).out(output);
            run(call, kernel, strides, pad, dilation, mode, format);
        }
        return output;
    }

    /** Leaves the activation function to the layer, which applies it in place. */
    @Override
    public INDArray activate(INDArray preOutput, IActivation activation, boolean training) {
        linear = isIdentity(activation);
        return null;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray input, INDArray weights, INDArray bias, INDArray delta,
            int[] kernel, int[] strides, int[] pad, INDArray biasGradient, INDArray weightGradient,
            IActivation activation, AlgoMode algorithms, BwdFilterAlgo filterAlgorithm, BwdDataAlgo dataAlgorithm,
            ConvolutionMode mode, int[] dilation, CNN2DFormat format, LayerWorkspaceMgr workspaces) {
        if (skipped && !isIdentity(activation)) {
            // The layer would swallow any other exception, and go on with a meaningless delta.
            throw new ND4JOpProfilerException("The activation changed to " + activation + " since the forward pass");
        }
        // Weights that are no view of the parameters are a noisy copy, which only the plain backward pass discards.
        if (mode == ConvolutionMode.Causal || !weights.isView()) {
            return null;
        }
        INDArray inputGradient =
                workspaces.createUninitialized(ArrayType.ACTIVATION_GRAD, weights.dataType(), input.shape(), 'c');
        Gradient gradient = new DefaultGradient();
        OpCall call = BACKWARD.call().in(input).in(weights);
        if (bias == null) {
            call.in(delta).out(inputGradient).out(weightGradient);
        } else {
            call.in(bias).in(delta).out(inputGradient).out(weightGradient).out(biasGradient);
            gradient.setGradientFor(ConvolutionParamInitializer.BIAS_KEY, biasGradient);
        }
        run(call, kernel, strides, pad, dilation, mode, format);
        gradient.setGradientFor(ConvolutionParamInitializer.WEIGHT_KEY, weightGradient, 'c');
        return new Pair<>(gradient, inputGradient);
    }

    private static void run(OpCall call, int[] kernel, int[] strides, int[] pad, int[] dilation, ConvolutionMode mode,
            CNN2DFormat format) {
        int same = mode == ConvolutionMode.Same ? 1 : 0;
        int channelsLast = format == CNN2DFormat.NHWC ? 1 : 0;
        call.ints(kernel[0], kernel[1], strides[0], strides[1], pad[0], pad[1], dilation[0], dilation[1], same,
                channelsLast, OUTPUTS_FIRST).run();
    }

    private static boolean isIdentity(IActivation activation) {
        return activation.getClass() == ActivationIdentity.class;
    }

    private static boolean calledForBackpropagation() {
        return StackWalker.getInstance()
                .walk(frames -> frames.skip(FRAMES_ABOVE_BACKPROP).findFirst())
                .filter(frame -> frame.getClassName().equals(ConvolutionLayer.class.getName()))
                .filter(frame -> frame.getMethodName().equals("backpropGradient"))
                .isPresent();
    }
}
