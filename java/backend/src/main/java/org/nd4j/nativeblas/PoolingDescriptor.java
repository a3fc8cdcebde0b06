package org.nd4j.nativeblas;

import org.nd4j.linalg.api.ndarray.INDArray;

/** Pooling in any number of dimensions. */
public final class PoolingDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes a pooling. Each list has an element for each spatial axis. */
    public PoolingDescriptor(Cudnn cudnn, Mode mode, int[] window, int[] padding, int[] strides) {
        super("cudnnCreatePoolingDescriptor");
        this.cudnn = cudnn;
        initialise(() -> Cudnn.call("cudnnSetPoolingNdDescriptor", this, mode, Cudnn.PROPAGATE_NAN, window.length,
                window, padding, strides));
    }

    /** Returns the shape that {@code x} pools to. */
    public long[] outputShape(INDArray x) {
        long[] shape = new long[x.rank()];
        Cudnn.call("cudnnGetPoolingNdForwardOutputDim", this, x, shape.length, shape);
        return shape;
    }

    /** Returns {@code x} pooled, in a new array. */
    public INDArray forward(INDArray x) {
        INDArray y = Cudnn.uninitialised(x.dataType(), outputShape(x));
        forward(1, x, 0, y);
        return y;
    }

    /** Blends {@code x}, pooled, into {@code y}. */
    public void forward(double alpha, INDArray x, double beta, INDArray y) {
        Cudnn.call("cudnnPoolingForward", cudnn, this, alpha, x, x, beta, y, y);
    }

    /** Blends in the gradient of the input. */
    public void backward(double alpha, INDArray x, INDArray dy, double beta, INDArray dx) {
        Cudnn.call("cudnnPoolingBackward", cudnn, this, alpha, null, null, dy, dy, x, x, beta, dx, dx);
    }

    /** What is made of each window. An average counts the padding as zeros, or leaves it out. */
    public enum Mode { MAX, AVERAGE_INCLUDE_PADDING, AVERAGE_EXCLUDE_PADDING }
}
