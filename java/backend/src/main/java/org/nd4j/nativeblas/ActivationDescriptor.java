package org.nd4j.nativeblas;

import org.nd4j.linalg.api.ndarray.INDArray;

/** An activation. Its input and its output may be the same array. */
public final class ActivationDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes an activation whose coefficient, if it has one, is 1. */
    public ActivationDescriptor(Cudnn cudnn, Mode mode) {
        this(cudnn, mode, 1);
    }

    /** Describes an activation with a coefficient: a clipped ReLU's ceiling, ELU's alpha or swish's beta. */
    public ActivationDescriptor(Cudnn cudnn, Mode mode, double coefficient) {
        super("cudnnCreateActivationDescriptor");
        this.cudnn = cudnn;
        initialise(() -> {
            Cudnn.call("cudnnSetActivationDescriptor", this, mode, Cudnn.PROPAGATE_NAN, coefficient);
            Cudnn.call("cudnnSetActivationDescriptorSwishBeta", this, coefficient);
        });
    }

    /** Returns the activation of {@code x}, in a new array. */
    public INDArray forward(INDArray x) {
        INDArray y = Cudnn.uninitialised(x.dataType(), x.shape());
        forward(1, x, 0, y);
        return y;
    }

    /** Blends the activation of {@code x} into {@code y}. */
    public void forward(double alpha, INDArray x, double beta, INDArray y) {
        Cudnn.call("cudnnActivationForward", cudnn, this, alpha, x, x, beta, y, y);
    }

    /** Blends in the gradient of the input {@code x}, whose activation is {@code y}. */
    public void backward(double alpha, INDArray x, INDArray y, INDArray dy, double beta, INDArray dx) {
        Cudnn.call("cudnnActivationBackward", cudnn, this, alpha, y, y, dy, dy, x, x, beta, dx, dx);
    }

    /** The functions. {@code IDENTITY} is only for calls that fuse an activation. */
    public enum Mode { SIGMOID, RELU, TANH, CLIPPED_RELU, ELU, IDENTITY, SWISH }
}
