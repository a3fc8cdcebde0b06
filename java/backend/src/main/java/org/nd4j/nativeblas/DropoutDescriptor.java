package org.nd4j.nativeblas;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Dropout, with a generator of its own. What is not dropped is scaled up, so that the mean stays. */
public final class DropoutDescriptor extends CudnnDescriptor {
    private final Cudnn cudnn;

    /** Describes the dropping of each element with a probability. A seed gives the same masks on every device. */
    public DropoutDescriptor(Cudnn cudnn, double probability, long seed) {
        super("cudnnCreateDropoutDescriptor");
        this.cudnn = cudnn;
        initialise(() -> Cudnn.call("cudnnSetDropoutDescriptor", this, cudnn, probability, null, 0, seed));
    }

    /** Applies a new mask to {@code x}, and returns the reserve space from which {@link #backward} gets it again. */
    public INDArray forward(INDArray x, INDArray y) {
        long[] size = new long[1];
        Cudnn.call("cudnnDropoutGetReserveSpaceSize", x, size);
        INDArray reserve = reserveOf(size[0]);
        Cudnn.call("cudnnDropoutForward", cudnn, this, x, x, y, y, reserve, size[0]);
        return reserve;
    }

    /** Stores the gradient of the forward pass that returned {@code reserve}. */
    public void backward(INDArray reserve, INDArray dy, INDArray dx) {
        Cudnn.call("cudnnDropoutBackward", cudnn, this, dy, dy, dx, dx, reserve, Cudnn.bytesOf(reserve));
    }

    /** Makes a reserve space. Its elements are the widest, so that it is aligned for any. */
    static INDArray reserveOf(long bytes) {
        return Cudnn.uninitialised(DataType.INT64, (bytes + Long.BYTES - 1) / Long.BYTES);
    }
}
