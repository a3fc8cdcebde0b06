package dev.nd4jrust.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.BatchNormalization;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.PoolingDescriptor;
import org.nd4j.nativeblas.RnnDescriptor;

/**
 * Layers through cuDNN's calls, each followed by the same work as an op of ND4J's. Both are set up once, and write
 * into an array that is already there.
 */
final class CudnnWorkloads {
    private static final Cudnn CUDNN = new Cudnn();
    private static final double EPSILON = 1e-5;
    private static final int[] ZEROS = {0, 0};
    private static final int[] ONES = {1, 1};
    private static final int[] TWOS = {2, 2};
    private static final int GATES = 4;

    /** The two ways to fill one output, and what PyTorch needs to do the same. */
    private static final class Layer {
        final List<INDArray> operands;
        final Workload.Call throughCudnn;
        final Workload.Call throughNd4j;

        Layer(List<INDArray> operands, INDArray output, Runnable call, DynamicCustomOp.DynamicCustomOpsBuilder op) {
            DynamicCustomOp built = op.addOutputs(output).build();
            this.operands = operands;
            throughCudnn = () -> {
                call.run();
                return output;
            };
            throughNd4j = () -> Nd4j.exec(built)[0];
        }
    }

    private CudnnWorkloads() {
    }

    static List<Workload> all() {
        List<Workload> rows = new ArrayList<>();
        add(rows, "convolution 3×3, 1×4×8×8", () -> convolution(1, 4, 8, 8));
        add(rows, "convolution 3×3, 16×64×56×56", () -> convolution(16, 64, 56, 56));
        add(rows, "max pooling 2×2, 1×4×8×8", () -> pooling(1, 4, 8, 8));
        add(rows, "max pooling 2×2, 16×64×56×56", () -> pooling(16, 64, 56, 56));
        add(rows, "batch norm, 1×4×8×8", () -> batchNorm(1, 4, 8, 8));
        add(rows, "batch norm, 16×64×56×56", () -> batchNorm(16, 64, 56, 56));
        add(rows, "softmax, 8×10", () -> softmax(8, 10));
        add(rows, "softmax, 2048×1000", () -> softmax(2048, 1000));
        add(rows, "LSTM, 8 steps of 2×16", () -> lstm(8, 2, 16));
        add(rows, "LSTM, 50 steps of 32×256", () -> lstm(50, 32, 256));
        return rows;
    }

    private static void add(List<Workload> rows, String name, Supplier<Layer> setUp) {
        rows.add(new Workload(name, () -> {
            Layer layer = setUp.get();
            return Workload.shared(layer.operands, layer.throughCudnn);
        }));
        rows.add(new Workload(name + ", as an op", () -> setUp.get().throughNd4j));
    }

    private static Layer convolution(long... shape) {
        INDArray x = Operands.positive(1, shape);
        INDArray w = Operands.positive(2, shape[1], shape[1], 3, 3);
        INDArray y = x.ulike();
        ConvolutionDescriptor convolution = new ConvolutionDescriptor(CUDNN, ONES, ONES, ONES);
        // The window, strides, padding and dilation; then explicit padding, NCHW, and the filter's format.
        return new Layer(List.of(x, w), y, () -> convolution.forward(1, x, w, 0, y),
                DynamicCustomOp.builder("conv2d").addInputs(x, w).addIntegerArguments(3, 3, 1, 1, 1, 1, 1, 1, 0, 0, 1));
    }

    private static Layer pooling(long... shape) {
        INDArray x = Operands.positive(1, shape);
        PoolingDescriptor pooling = new PoolingDescriptor(CUDNN, PoolingDescriptor.Mode.MAX, TWOS, ZEROS, TWOS);
        INDArray y = Nd4j.create(DataType.FLOAT, pooling.outputShape(x));
        return new Layer(List.of(x), y, () -> pooling.forward(1, x, 0, y),
                DynamicCustomOp.builder("maxpool2d").addInputs(x).addIntegerArguments(2, 2, 2, 2, 0, 0, 1, 1, 0, 0, 0));
    }

    private static Layer batchNorm(long... shape) {
        INDArray x = Operands.uniform(1, 2, 3, shape);
        INDArray y = x.ulike();
        // The mean, the variance, the scale and the bias.
        INDArray[] vectors = new INDArray[4];
        Arrays.setAll(vectors, k -> Operands.positive(2 + k, shape[1]));
        INDArray[] shaped = Arrays.stream(vectors).map(vector -> vector.reshape(1, -1, 1, 1)).toArray(INDArray[]::new);
        BatchNormalization norm =
                new BatchNormalization(CUDNN, BatchNormalization.Mode.SPATIAL, EPSILON, shaped[2], shaped[3]);
        INDArray[] inputs = {x, vectors[0], vectors[1], vectors[2], vectors[3]};
        return new Layer(List.of(inputs), y, () -> norm.infer(1, x, shaped[0], shaped[1], 0, y),
                DynamicCustomOp.builder("batchnorm").addInputs(inputs).addIntegerArguments(1, 1, 1)
                        .addFloatingPointArguments(EPSILON));
    }

    private static Layer softmax(long... shape) {
        INDArray x = Operands.positive(1, shape);
        INDArray y = x.ulike();
        return new Layer(List.of(x), y, () -> CUDNN.softmax(Cudnn.Softmax.CHANNEL, 1, x, 0, y),
                DynamicCustomOp.builder("softmax").addInputs(x).addIntegerArguments(1));
    }

    private static Layer lstm(int steps, int batch, int units) {
        INDArray x = Operands.positive(1, steps, batch, units);
        INDArray y = x.ulike();
        INDArray input = Operands.uniform(2, 0, 1f / units, GATES * units, units);
        INDArray recurrent = Operands.uniform(3, 0, 1f / units, GATES * units, units);
        INDArray bias = Operands.uniform(4, 0, 0.1f, GATES * units);
        INDArray weights = Nd4j.concat(0, input.ravel(), recurrent.ravel(), bias);
        RnnDescriptor lstm = new RnnDescriptor(CUDNN, RnnDescriptor.Cell.LSTM, DataType.FLOAT, units, units)
                .biases(RnnDescriptor.Biases.INPUT);
        RnnDescriptor.State none = RnnDescriptor.State.NONE;
        // Time first, forwards, sigmoid gates and tanh elsewhere, no clip, a bias, and the whole sequence out.
        return new Layer(List.of(x, input, recurrent, bias), y, () -> lstm.infer(weights, x, null, none, y, none),
                DynamicCustomOp.builder("lstmLayer")
                        .addInputs(x, input.transpose().dup('c'), recurrent.transpose().dup('c'), bias)
                        .addIntegerArguments(0, 0, 2, 0, 0)
                        .addFloatingPointArguments(0.0)
                        .addBooleanArguments(true, false, false, false, false, true, false, false));
    }
}
