package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.nd4j.nativeblas.CudnnException.Status.BAD_PARAM;
import static org.nd4j.nativeblas.CudnnException.Status.NOT_SUPPORTED;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.nativeblas.BatchNormalization;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.CtcLossDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.CudnnGraph;
import org.nd4j.nativeblas.DropoutDescriptor;
import org.nd4j.nativeblas.LrnDescriptor;
import org.nd4j.nativeblas.PoolingDescriptor;
import org.nd4j.nativeblas.RnnDescriptor;
import org.nd4j.nativeblas.TensorDescriptor;

/** Bad arguments give cuDNN's status, and a message that names the call, the argument and its value. */
final class RefusalsTest extends CudnnChecks {
    private final INDArray x = Nd4j.create(DataType.FLOAT, 2, 3, 4, 4);

    private void scale(Object handle, Object descriptor, Object data) {
        Cudnn.call("cudnnScaleTensor", handle, descriptor, data, 2.0);
    }

    @Test
    void descriptorsMustBeLiveSetAndOfTheirKind() {
        assertRefused(BAD_PARAM, "cudnnScaleTensor: handle must be a cuDNN handle, but is null",
                () -> scale(null, x, x));
        assertRefused(BAD_PARAM, "y must be a tensor descriptor, but is a cuDNN handle", () -> scale(cudnn, cudnn, x));
        CudnnDescriptor tensor = create("TensorDescriptor");
        assertRefused(BAD_PARAM, "has not been set", () -> scale(cudnn, tensor, x));
        tensor.close();
        assertRefused(BAD_PARAM, "destroyed", () -> scale(cudnn, tensor, x));
        assertRefused(BAD_PARAM, "destroyed", () -> Cudnn.call("cudnnDestroyTensorDescriptor", tensor));
    }

    @Test
    void arraysMustHoldWhatTheirDescriptorsDescribe() {
        INDArray part = Nd4j.create(DataType.FLOAT, 200).get(NDArrayIndex.interval(5, 100));
        assertRefused(BAD_PARAM, "y needs 384 bytes, but has 380", () -> scale(cudnn, x, part));
        assertRefused(BAD_PARAM, "y must hold FLOAT, but holds DOUBLE",
                () -> scale(cudnn, x, x.castTo(DataType.DOUBLE)));
        assertRefused(BAD_PARAM, "y must be a pointer, but is null", () -> scale(cudnn, x, null));
        assertRefused(BAD_PARAM, "not allocated", () -> scale(cudnn, x, 4096L));
        assertRefused(BAD_PARAM, "alpha needs 4 bytes, but has 3",
                () -> Cudnn.call("cudnnScaleTensor", cudnn, x, x, new byte[3]));
        assertRefused(BAD_PARAM, "shape needs 4 elements, but has 3",
                () -> Cudnn.call("cudnnSetTensorNdDescriptorEx", create("TensorDescriptor"), 0, 0, 4, ints(1, 2, 3)));

        INDArray closed = Nd4j.create(DataType.FLOAT, 10_000);
        closed.close();
        assertThrows(IllegalStateException.class, () -> scale(cudnn, x, closed));
        assertThrows(IllegalArgumentException.class, () -> scale(cudnn, x, Nd4j.empty(DataType.FLOAT)));
        assertThrows(IllegalArgumentException.class, () -> scale(cudnn, x, "x"));
        assertThrows(IllegalArgumentException.class, () -> Cudnn.call("cudnnScaleTensor", cudnn));
        assertThrows(IllegalArgumentException.class, () -> Cudnn.call("cudnnScale"));
    }

    @Test
    void operandsMustFitEachOther() {
        ConvolutionDescriptor convolution = own(new ConvolutionDescriptor(cudnn, ints(0, 0), ints(1, 1), ints(1, 1)));
        assertRefused(BAD_PARAM, "must have shape [2, 3, 3, 3]",
                () -> convolution.forward(1, x, Nd4j.create(3, 3, 2, 2), 0, x));
        assertRefused(BAD_PARAM, "does not fit a filter", () -> convolution.forward(x, Nd4j.create(3, 2, 2, 2)));
        assertRefused(BAD_PARAM, "spans 5 elements", () -> convolution.forward(x, Nd4j.create(3, 3, 5, 2)));
        assertRefused(BAD_PARAM, "w holds DOUBLE",
                () -> convolution.forward(x, Nd4j.create(DataType.DOUBLE, 3, 3, 2, 2)));
        assertRefused(BAD_PARAM, "does not broadcast", () -> cudnn.add(1, Nd4j.create(1, 2, 1, 1), 1, x));
        INDArray wrong = Nd4j.create(1, 2, 1, 1);
        BatchNormalization norm = new BatchNormalization(cudnn, BatchNormalization.Mode.SPATIAL, 0.1, wrong, wrong);
        assertRefused(BAD_PARAM, "of shape [1, 3, 1, 1]", () -> norm.train(x, 1, null, null, x));
        CtcLossDescriptor ctc = own(new CtcLossDescriptor(cudnn, CtcLossDescriptor.Scores.LOGITS));
        assertRefused(BAD_PARAM, "labels holds 3",
                () -> ctc.loss(Nd4j.create(2, 1, 3), new int[][] {{3}}, ints(2), null));
    }

    @Test
    void spacesMustBeLargeEnough() {
        RnnDescriptor rnn = own(new RnnDescriptor(cudnn, RnnDescriptor.Cell.GRU, DataType.FLOAT, 4, 4));
        INDArray sequences = Nd4j.create(2, 3, 4);
        RnnDescriptor.State none = RnnDescriptor.State.NONE;
        assertRefused(BAD_PARAM, "weight_space needs 480 bytes",
                () -> rnn.infer(Nd4j.create(119), sequences, null, none, sequences.dup(), none));
        assertRefused(BAD_PARAM, "reserve needs",
                () -> rnn.backward(rnn.newWeights(), space(100), null, sequences, none, sequences.dup(), none));
        DropoutDescriptor dropout = own(new DropoutDescriptor(cudnn, 0.5, 1));
        assertRefused(BAD_PARAM, "reserve needs 16 bytes, but has 8",
                () -> Cudnn.call("cudnnDropoutForward", cudnn, dropout, x, x, x, x, space(0), 16));
    }

    @Test
    void settingsMustBeInRange() {
        assertRefused(BAD_PARAM, "must be positive",
                () -> new TensorDescriptor(DataType.FLOAT, ints(2, 0), ints(1, 1)));
        assertRefused(BAD_PARAM, "must not be negative",
                () -> new ConvolutionDescriptor(cudnn, ints(-1), ints(1), ints(1)));
        assertRefused(BAD_PARAM, "width must be from 1 to 16, but is 17", () -> new LrnDescriptor(cudnn, 17, 1, 1, 1));
        assertRefused(BAD_PARAM, "probability", () -> new DropoutDescriptor(cudnn, Double.NaN, 1));
        assertRefused(BAD_PARAM, "mode is 2",
                () -> Cudnn.call("cudnnSoftmaxForward", cudnn, 0, 2, 1.0, x, x, 0.0, x, x));
        PoolingDescriptor vast = own(new PoolingDescriptor(
                cudnn, PoolingDescriptor.Mode.MAX, ints(1, 1), ints(Integer.MAX_VALUE, 0), ints(1, 1)));
        assertRefused(BAD_PARAM, "must fit an int", () -> vast.outputShape(x));
        RnnDescriptor gru = own(new RnnDescriptor(cudnn, RnnDescriptor.Cell.GRU, DataType.FLOAT, 4, 4));
        assertRefused(BAD_PARAM, "cannot project", () -> gru.projection(2));
    }

    @Test
    void rareConfigurationsAreNotSupported() {
        CudnnDescriptor tensor = create("TensorDescriptor");
        assertRefused(NOT_SUPPORTED, "vectorised",
                () -> Cudnn.call("cudnnSetTensor4dDescriptor", tensor, 0, 5, 1, 4, 1, 1));
        assertRefused(NOT_SUPPORTED, "NCHW_VECT_C",
                () -> Cudnn.call("cudnnSetTensor4dDescriptor", tensor, 2, 3, 1, 4, 1, 1));
        assertRefused(NOT_SUPPORTED, "2^31",
                () -> Cudnn.call("cudnnSetTensor4dDescriptor", tensor, 0, 0, 65536, 65536, 1, 1));
        INDArray bytes = x.castTo(DataType.INT8);
        assertRefused(NOT_SUPPORTED, "computing on", () -> cudnn.softmax(Cudnn.Softmax.CHANNEL, 1, bytes, 0, bytes));
    }

    @Test
    void aGraphMustMakeItsVirtualTensors() {
        try (CudnnGraph graph = new CudnnGraph(cudnn)) {
            graph.pointwise(CudnnGraph.Pointwise.RELU, graph.virtual(DataType.FLOAT, x.shape()), graph.tensor(x));
            assertRefused(BAD_PARAM, "no operation makes", graph::execute);
        }
    }
}
