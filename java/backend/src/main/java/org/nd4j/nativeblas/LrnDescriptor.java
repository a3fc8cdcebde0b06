package org.nd4j.nativeblas;

import org.nd4j.linalg.api.ndarray.INDArray;

/** A norm by each element's neighbours: {@code y = x / (k + alpha * the window's mean square)^beta}. */
public final class LrnDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes a norm whose window has a width from 1 to 16. */
    public LrnDescriptor(Cudnn cudnn, int width, double alpha, double beta, double k) {
        super("cudnnCreateLRNDescriptor");
        this.cudnn = cudnn;
        initialise(() -> Cudnn.call("cudnnSetLRNDescriptor", this, width, alpha, beta, k));
    }

    /** Blends in the norm across the channels. */
    public void forward(double alpha, INDArray x, double beta, INDArray y) {
        Cudnn.call("cudnnLRNCrossChannelForward", cudnn, this, 0, alpha, x, x, beta, y, y);
    }

    /** Blends in the gradient of {@link #forward}. */
    public void backward(double alpha, INDArray x, INDArray dy, double beta, INDArray dx) {
        Cudnn.call("cudnnLRNCrossChannelBackward", cudnn, this, 0, alpha, dy, dy, dy, dy, x, x, beta, dx, dx);
    }

    /** Blends in the divisive norm: that across space, of the squares of {@code x - means}. Null means are zero. */
    public void divisive(double alpha, INDArray x, INDArray means, double beta, INDArray y) {
        Cudnn.call("cudnnDivisiveNormalizationForward", cudnn, this, 0, alpha, x, x, means, null, null, beta, y, y);
    }

    /** Blends in the gradients of {@link #divisive}. {@code dmeans} may be null. */
    public void divisiveBackward(
            double alpha, INDArray x, INDArray means, INDArray dy, double beta, INDArray dx, INDArray dmeans) {
        Cudnn.call("cudnnDivisiveNormalizationBackward", cudnn, this, 0, alpha, x, x, means, dy, null, null, beta, dx,
                dx, dmeans);
    }
}
