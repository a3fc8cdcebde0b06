package org.nd4j.nativeblas;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A handle to cuDNN's calls, on the device that ND4J's ops use. Each family's descriptor takes it, and has that
 * family's calls as methods; the calls that need no descriptor are here.
 *
 * <p>Operands are arrays, which are read and written where they lie. Their axes are batch, channels and then space,
 * with any strides: an NHWC image is {@code image.permute(0, 3, 1, 2)}. A method that takes {@code alpha} and
 * {@code beta} stores {@code alpha * result + beta * output}, and does not read the output if {@code beta} is 0. A call
 * that fails throws a {@link CudnnException}.
 */
public final class Cudnn extends CudnnDescriptor {
    /** cuDNN's code for letting a NaN win a comparison, as it does in ND4J. */
    static final int PROPAGATE_NAN = 1;

    /** Makes a handle. */
    public Cudnn() {
        super("cudnnCreate");
    }

    /**
     * Makes any of cuDNN 8's calls, with the arguments of its C function.
     *
     * <ul>
     *   <li>A handle or a descriptor is a {@link CudnnDescriptor}. An array can stand for its own tensor, filter or RNN
     *       data descriptor.
     *   <li>The device's memory is an {@code INDArray}.
     *   <li>A number or a code is a {@code Number}, a {@code Boolean}, a {@code DataType} or an enum of this API.
     *   <li>Alpha and beta are doubles. Other memory of the host is a Java array: of primitives, descriptors or arrays.
     *   <li>A list, or a place for results, is an array of {@code int}, {@code long}, {@code float} or {@code double}.
     * </ul>
     *
     * @return the number or the text that the call gives, or null if it gives only a status
     * @throws CudnnException if the status is not success
     */
    public static Object call(String name, Object... arguments) {
        CudnnCall call = CudnnCall.named(name);
        CudnnFrame frame = CudnnFrame.run(call, arguments);
        if (call.outcome != CudnnCall.STATUS) {
            return call.outcome == CudnnCall.TEXT ? frame.text() : frame.number();
        }
        if (frame.number() != 0) {
            throw new CudnnException(CudnnException.Status.values()[(int) frame.number()], frame.text());
        }
        return null;
    }

    /** Makes an array for a call to overwrite. */
    static INDArray uninitialised(DataType type, long... shape) {
        return Nd4j.createUninitialized(type, shape, 'c');
    }

    /** Blends {@code x} into {@code y}, which has its shape and any type and strides. */
    public void transform(double alpha, INDArray x, double beta, INDArray y) {
        call("cudnnTransformTensor", this, alpha, x, x, beta, y, y);
    }

    /** Blends {@code x}, each of whose axes is that of {@code y} or has length 1, into {@code y}. */
    public void add(double alpha, INDArray x, double beta, INDArray y) {
        call("cudnnAddTensor", this, alpha, x, x, beta, y, y);
    }

    /** Multiplies {@code y} by {@code alpha}. */
    public void scale(double alpha, INDArray y) {
        call("cudnnScaleTensor", this, y, y, alpha);
    }

    /** Sets every element of {@code y}. */
    public void fill(double value, INDArray y) {
        call("cudnnSetTensor", this, y, y, value);
    }

    /** Stores {@code op(alphaA * a, alphaB * b) + beta * c}. An op of one operand takes null for {@code b}. */
    public void combine(Op op, double alphaA, INDArray a, double alphaB, INDArray b, double beta, INDArray c) {
        try (CudnnDescriptor descriptor = create("cudnnCreateOpTensorDescriptor")) {
            call("cudnnSetOpTensorDescriptor", descriptor, op, DataType.FLOAT, PROPAGATE_NAN);
            call("cudnnOpTensor", this, descriptor, alphaA, a, a, alphaB, b, b, beta, c, c);
        }
    }

    /**
     * Reduces {@code x} along the axes where {@code y} has length 1.
     *
     * @param indices null, or a dense INT32 array for the position of each minimum or maximum among those axes
     */
    public void reduce(Reduction reduction, double alpha, INDArray x, double beta, INDArray y, INDArray indices) {
        try (CudnnDescriptor descriptor = create("cudnnCreateReduceTensorDescriptor")) {
            if (indices != null && indices.dataType() != DataType.INT32) {
                throw new IllegalArgumentException("The indices must be INT32, not " + indices.dataType());
            }
            call("cudnnSetReduceTensorDescriptor", descriptor, reduction, DataType.FLOAT, PROPAGATE_NAN,
                    indices != null, 0);
            call("cudnnReduceTensor", this, descriptor, indices, bytesOf(indices), null, 0, alpha, x, x, beta, y, y);
        }
    }

    /** Blends the softmax of {@code x} into {@code y}. */
    public void softmax(Softmax softmax, double alpha, INDArray x, double beta, INDArray y) {
        call("cudnnSoftmaxForward", this, softmax.algorithm, softmax.mode, alpha, x, x, beta, y, y);
    }

    /** Blends in the gradient of a softmax whose result was {@code y}. */
    public void softmaxBackward(Softmax softmax, double alpha, INDArray y, INDArray dy, double beta, INDArray dx) {
        call("cudnnSoftmaxBackward", this, softmax.algorithm, softmax.mode, alpha, y, y, dy, dy, beta, dx, dx);
    }

    /** Returns the size of a space, which may be null. */
    static long bytesOf(INDArray space) {
        return space == null ? 0 : space.length() * space.dataType().width();
    }

    /** The ops of {@link #combine}. {@code NOT} is {@code 1 - a}. */
    public enum Op { ADD, MUL, MIN, MAX, SQRT, NOT }

    /** The reductions. {@code AMAX} is the greatest magnitude. */
    public enum Reduction { ADD, MUL, MIN, MAX, AMAX, AVG, NORM1, NORM2, MUL_NO_ZEROS }

    /** A softmax or its logarithm, over the channels at each position or over all of each example. */
    public enum Softmax {
        CHANNEL(1, 1), INSTANCE(1, 0), LOG_CHANNEL(2, 1), LOG_INSTANCE(2, 0);

        private final int algorithm;
        private final int mode;

        Softmax(int algorithm, int mode) {
            this.algorithm = algorithm;
            this.mode = mode;
        }
    }
}
