package org.nd4j.nativeblas;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A convolution in any number of dimensions. Filters are {@code [outputs, inputs of a group, taps...]}. */
public final class ConvolutionDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes a cross-correlation, as neural networks use. Each list has an element for each spatial axis. */
    public ConvolutionDescriptor(Cudnn cudnn, int[] padding, int[] strides, int[] dilations) {
        this(cudnn, Mode.CROSS_CORRELATION, 1, padding, strides, dilations);
    }

    /** Describes a convolution in either mode, whose channels are cut into groups that do not meet. */
    public ConvolutionDescriptor(Cudnn cudnn, Mode mode, int groups, int[] padding, int[] strides, int[] dilations) {
        super("cudnnCreateConvolutionDescriptor");
        this.cudnn = cudnn;
        initialise(() -> {
            Cudnn.call("cudnnSetConvolutionNdDescriptor", this, padding.length, padding, strides, dilations, mode,
                    DataType.FLOAT);
            Cudnn.call("cudnnSetConvolutionGroupCount", this, groups);
        });
    }

    /** Returns the shape of the convolution of {@code x} by {@code w}. */
    public long[] outputShape(INDArray x, INDArray w) {
        long[] shape = new long[x.rank()];
        Cudnn.call("cudnnGetConvolutionNdForwardOutputDim", this, x, w, shape.length, shape);
        return shape;
    }

    /** Returns the convolution of {@code x} by {@code w}, in a new array. */
    public INDArray forward(INDArray x, INDArray w) {
        INDArray y = Cudnn.uninitialised(x.dataType(), outputShape(x, w));
        forward(1, x, w, 0, y);
        return y;
    }

    /** Blends the convolution of {@code x} by {@code w} into {@code y}. */
    public void forward(double alpha, INDArray x, INDArray w, double beta, INDArray y) {
        Cudnn.call("cudnnConvolutionForward", cudnn, alpha, x, x, w, w, this, 0, null, 0, beta, y, y);
    }

    /**
     * Stores {@code activation(alpha * convolution + bias + beta * y)} in {@code y}.
     *
     * @param bias of the shape {@code [1, outputs, 1...]}
     */
    public void forward(
            double alpha, INDArray x, INDArray w, INDArray bias, ActivationDescriptor activation, double beta,
            INDArray y) {
        Cudnn.call("cudnnConvolutionBiasActivationForward", cudnn, alpha, x, x, w, w, this, 0, null, 0, beta, y, y,
                bias, bias, activation, y, y);
    }

    /** Blends in the gradient of the input. */
    public void backwardData(double alpha, INDArray w, INDArray dy, double beta, INDArray dx) {
        Cudnn.call("cudnnConvolutionBackwardData", cudnn, alpha, w, w, dy, dy, this, 0, null, 0, beta, dx, dx);
    }

    /** Blends in the gradient of the filter. */
    public void backwardFilter(double alpha, INDArray x, INDArray dy, double beta, INDArray dw) {
        Cudnn.call("cudnnConvolutionBackwardFilter", cudnn, alpha, x, x, dy, dy, this, 0, null, 0, beta, dw, dw);
    }

    /** Blends in the gradient of the bias, which has the shape {@code [1, outputs, 1...]}. */
    public void backwardBias(double alpha, INDArray dy, double beta, INDArray db) {
        Cudnn.call("cudnnConvolutionBackwardBias", cudnn, alpha, dy, dy, beta, db, db);
    }

    /** Whether the filter is flipped along each spatial axis, or is not. */
    public enum Mode { CONVOLUTION, CROSS_CORRELATION }
}
