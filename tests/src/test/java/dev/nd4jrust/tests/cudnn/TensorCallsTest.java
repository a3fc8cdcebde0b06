package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.profile.Profile;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.nativeblas.ActivationDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.CudnnException;
import org.nd4j.nativeblas.TensorDescriptor;

/** Transforms, arithmetic, reductions, activations and softmax. */
final class TensorCallsTest extends CudnnChecks {
    private static final long[] SHAPE = {2, 3, 2, 4};

    @EachFloatType
    void transformsAddsScalesAndFills(DataType type) {
        Values x = draw(SHAPE);
        Values row = draw(1, 3, 1, 4);
        assertBlends("transform", type, x,
                (alpha, beta, y) -> cudnn.transform(alpha, strided(DataType.FLOAT, x), beta, y));
        assertBlends("add", type, row.fit(SHAPE), (alpha, beta, y) -> cudnn.add(alpha, array(type, row), beta, y));

        INDArray y = strided(type, x);
        cudnn.scale(-3, y);
        assertClose("scale", x.map(value -> -3 * value), y);
        cudnn.fill(0.75, y);
        assertClose("fill", x.map(value -> 0.75), y);
    }

    @Test
    void integersAreRoundedAndSaturated() {
        INDArray bytes = Nd4j.create(DataType.INT8, 4);
        cudnn.transform(100, Nd4j.createFromArray(0.016f, -0.016f, 2, -2), 0, bytes);
        assertArrayEquals(ints(2, -2, 127, -128), bytes.toIntVector());
    }

    @Test
    void aDescriptorGivesAViewOfABuffer() {
        TensorDescriptor nhwc = own(new TensorDescriptor(DataType.FLOAT, TensorDescriptor.Format.NHWC, 1, 2, 1, 3));
        INDArray buffer = Nd4j.createFromArray(9f, 0, 1, 2, 3, 4, 5).get(NDArrayIndex.interval(1, 7));
        assertArrayEquals(new double[] {0, 2, 4, 1, 3, 5}, Values.of(nhwc.view(buffer)).reals());
        assertRefused(CudnnException.Status.BAD_PARAM, "24 bytes", () -> nhwc.view(Nd4j.create(DataType.FLOAT, 5)));
    }

    @EachFloatType
    void foldsWithPaddingAndUnfolds(DataType type) {
        Values x = draw(2, 3, 3, 4);
        CudnnDescriptor transform = create("TensorTransformDescriptor");
        Cudnn.call("cudnnSetTensorTransformDescriptor", transform, 4, 0, ints(0, 0, 1, 0), ints(0, 1, 0, 0), ints(2, 2),
                0);
        Values folded = tabulate(shape(2, 16, 2, 2), at -> {
            long row = 2 * at[2] + at[1] / 8 - 1;
            return row < 0 || at[1] % 4 == 3 ? 0 : x.at(at[0], at[1] % 4, row, 2 * at[3] + at[1] / 4 % 2);
        });
        INDArray source = array(type, x);
        assertEquals(128L * type.width(), ask("cudnnInitTransformDest", transform, source, create("TensorDescriptor")));
        assertBlends("fold", type, folded, (alpha, beta, y) ->
                Cudnn.call("cudnnTransformTensorEx", cudnn, transform, alpha, source, source, beta, y, y));

        Cudnn.call("cudnnSetTensorTransformDescriptor", transform, 4, 0, ints(0, 0, 1, 0), ints(0, 1, 0, 0), ints(2, 2),
                1);
        INDArray blocks = array(type, folded);
        assertBlends("unfold", type, x, (alpha, beta, y) ->
                Cudnn.call("cudnnTransformFilter", cudnn, transform, alpha, blocks, blocks, beta, y, y));
    }

    @EachFloatType
    void combines(DataType type) {
        Values a = draw(SHAPE).map(Math::abs);
        Values b = draw(1, 3, 1, 1);
        Map<Cudnn.Op, DoubleBinaryOperator> ops = Map.of(
                Cudnn.Op.ADD, Double::sum, Cudnn.Op.MUL, (p, q) -> p * q, Cudnn.Op.MIN, Math::min,
                Cudnn.Op.MAX, Math::max, Cudnn.Op.SQRT, (p, q) -> Math.sqrt(p), Cudnn.Op.NOT, (p, q) -> 1 - p);
        ops.forEach((op, formula) -> {
            INDArray c = strided(type, a);
            cudnn.combine(op, 2, array(type, a), -1, array(type, b), 0.5, c);
            assertClose(op.name(), tabulate(SHAPE, at -> formula.applyAsDouble(2 * a.at(at), -b.at(at)) + a.at(at) / 2),
                    c);
        });
    }

    @EachFloatType
    void reduces(DataType type) {
        Values x = distinct(2, 3, 2).map(value -> Math.abs(value) < 0.2 ? 0 : value);
        Map<Cudnn.Reduction, ToDoubleFunction<DoubleStream>> reductions = Map.of(
                Cudnn.Reduction.ADD, DoubleStream::sum,
                Cudnn.Reduction.MUL, lane -> lane.reduce(1, (p, q) -> p * q),
                Cudnn.Reduction.MIN, lane -> lane.min().orElseThrow(),
                Cudnn.Reduction.MAX, lane -> lane.max().orElseThrow(),
                Cudnn.Reduction.AMAX, lane -> lane.map(Math::abs).max().orElseThrow(),
                Cudnn.Reduction.AVG, lane -> lane.average().orElseThrow(),
                Cudnn.Reduction.NORM1, lane -> lane.map(Math::abs).sum(),
                Cudnn.Reduction.NORM2, lane -> Math.sqrt(lane.map(value -> value * value).sum()),
                Cudnn.Reduction.MUL_NO_ZEROS, lane -> lane.filter(value -> value != 0).reduce(1, (p, q) -> p * q));
        reductions.forEach((reduction, formula) -> {
            Values expected = tabulate(shape(1, 3, 1),
                    at -> formula.applyAsDouble(LongStream.range(0, 4).mapToDouble(k -> x.at(k / 2, at[1], k % 2))));
            assertBlends(reduction.name(), type, expected,
                    (alpha, beta, y) -> cudnn.reduce(reduction, alpha, array(type, x), beta, y, null));
        });
    }

    @Test
    void anIndexCountsTheReducedAxes() {
        INDArray x = Nd4j.createFromArray(1f, 2, -9, 0, 7, 3, 4, 5).reshape(2, 2, 2);
        INDArray indices = Nd4j.create(DataType.INT32, 2);
        cudnn.reduce(Cudnn.Reduction.AMAX, 1, x, 0, output(DataType.FLOAT, 1, 2, 1), indices);
        assertArrayEquals(ints(2, 0), indices.toIntVector());
    }

    @EachFloatType
    void activates(DataType type) {
        Values x = draw(SHAPE);
        Values dy = draw(SHAPE);
        Map<ActivationDescriptor.Mode, DoubleUnaryOperator> functions = Map.of(
                ActivationDescriptor.Mode.SIGMOID, CudnnChecks::sigmoid,
                ActivationDescriptor.Mode.RELU, value -> Math.max(value, 0),
                ActivationDescriptor.Mode.TANH, Math::tanh,
                ActivationDescriptor.Mode.CLIPPED_RELU, value -> Math.min(Math.max(value, 0), 0.5),
                ActivationDescriptor.Mode.ELU, value -> value > 0 ? value : 0.5 * Math.expm1(value),
                ActivationDescriptor.Mode.SWISH, value -> value * sigmoid(0.5 * value));
        functions.forEach((mode, function) -> {
            ActivationDescriptor activation = own(new ActivationDescriptor(cudnn, mode, 0.5));
            INDArray input = array(type, x);
            assertBlends(mode.name(), type, x.map(function),
                    (alpha, beta, y) -> activation.forward(alpha, input, beta, y));
            assertBlends(mode + "'s gradient", type, gradient(moved -> moved.map(function), x, dy), (alpha, beta, dx) ->
                    activation.backward(alpha, input, activation.forward(input), array(type, dy), beta, dx));
        });
    }

    @Test
    void nanWinsOnlyIfItIsToPropagate() {
        INDArray x = Nd4j.createFromArray(Float.NaN, -1).reshape(1, 1, 1, 2);
        CudnnDescriptor relu = create("ActivationDescriptor");
        CudnnDescriptor pooling = create("PoolingDescriptor");
        for (boolean propagates : new boolean[] {false, true}) {
            INDArray y = output(DataType.FLOAT, 1, 1, 1, 2);
            Cudnn.call("cudnnSetActivationDescriptor", relu, ActivationDescriptor.Mode.RELU, propagates, 0.0);
            Cudnn.call("cudnnActivationForward", cudnn, relu, 1.0, x, x, 0.0, y, y);
            assertEquals(propagates ? Double.NaN : 0, y.getDouble(0));

            y = output(DataType.FLOAT, 1, 1, 1, 1);
            Cudnn.call("cudnnSetPooling2dDescriptor", pooling, 0, propagates, 1, 2, 0, 0, 1, 1);
            Cudnn.call("cudnnPoolingForward", cudnn, pooling, 1.0, x, x, 0.0, y, y);
            assertEquals(propagates ? Double.NaN : -1, y.getDouble(0));
        }
    }

    @Test
    void threadsShareAHandleAndADescriptor() {
        ActivationDescriptor tanh = own(new ActivationDescriptor(cudnn, ActivationDescriptor.Mode.TANH));
        List<Values> inputs = Stream.generate(() -> draw(SHAPE)).limit(200).collect(Collectors.toList());
        inputs.parallelStream().forEach(x -> assertClose("tanh", x.map(Math::tanh), tanh.forward(x.toArray())));
    }

    @Test
    void theProfilerSeesTheCallsThatCompute() {
        INDArray x = draw(2, 3).toArray();
        String table = Profile.of(() -> {
            cudnn.reduce(Cudnn.Reduction.ADD, 1, x, 0, x.getRow(0, true).dup(), null);
            assertRefused(CudnnException.Status.BAD_PARAM, "does not broadcast",
                    () -> cudnn.add(1, x.transpose(), 1, x));
        }).table().toString();
        assertTrue(table.contains("cudnnReduceTensor") && table.contains("DOUBLE[2,3] -> DOUBLE[1,3]"), table);
        assertFalse(table.contains("Descriptor"), table);
    }

    @EachFloatType
    void softmax(DataType type) {
        Values x = draw(SHAPE);
        Values dy = draw(SHAPE);
        for (Cudnn.Softmax kind : Cudnn.Softmax.values()) {
            UnaryOperator<Values> formula = in -> tabulate(SHAPE, at -> {
                double total = kind.name().endsWith("CHANNEL")
                        ? sum(shape(3), k -> Math.exp(in.at(at[0], k[0], at[2], at[3])))
                        : sum(shape(3, 2, 4), k -> Math.exp(in.at(at[0], k[0], k[1], k[2])));
                return kind.name().startsWith("LOG") ? in.at(at) - Math.log(total) : Math.exp(in.at(at)) / total;
            });
            Values y = formula.apply(x);
            assertBlends(kind.name(), type, y,
                    (alpha, beta, out) -> cudnn.softmax(kind, alpha, strided(type, x), beta, out));
            assertBlends(kind + "'s gradient", type, gradient(formula, x, dy),
                    (alpha, beta, dx) -> cudnn.softmaxBackward(kind, alpha, array(type, y), array(type, dy), beta, dx));
        }
    }
}
