package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.ActivationDescriptor;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.CudnnException;
import org.nd4j.nativeblas.CudnnGraph;
import org.nd4j.nativeblas.TensorDescriptor;

/** Fused ops and the graph API. */
final class FusionCallsTest extends CudnnChecks {
    private static final int DESCRIPTOR = 15;
    private static final int INT64 = 3;
    private static final long[] CHANNELS = {1, 3, 1, 1};

    /** Runs fused ops on constants and variants, which are given as labels and values in turn. */
    private void fuse(int ops, List<Object> constants, List<Object> variants) {
        CudnnDescriptor constantPack = create("FusedOpsConstParamPack", ops);
        CudnnDescriptor variantPack = create("FusedOpsVariantParamPack", ops);
        CudnnDescriptor plan = create("FusedOpsPlan", ops);
        for (int at = 0; at < constants.size(); at += 2) {
            Cudnn.call("cudnnSetFusedOpsConstParamPackAttribute", constantPack, constants.get(at),
                    constants.get(at + 1));
        }
        for (int at = 0; at < variants.size(); at += 2) {
            Cudnn.call("cudnnSetFusedOpsVariantParamPackAttribute", variantPack, variants.get(at),
                    variants.get(at + 1));
        }
        assertEquals(0, ask("cudnnMakeFusedOpsPlan", cudnn, plan, constantPack));
        Cudnn.call("cudnnFusedOpsExecute", cudnn, plan, variantPack);
    }

    private CudnnDescriptor tensor(DataType type, long... shape) {
        int[] lengths = Arrays.stream(shape).mapToInt(Math::toIntExact).toArray();
        return own(new TensorDescriptor(type, TensorDescriptor.Format.NCHW, lengths));
    }

    @EachFloatType
    void fusesAnActivationIntoAConvolution(DataType type) {
        Values x = draw(2, 2, 3, 4);
        Values scale = draw(1, 2, 1, 1);
        Values bias = draw(1, 2, 1, 1);
        Values w = draw(3, 2, 3, 2);
        Values activated = tabulate(x.shape(), at -> Math.max(0, x.at(at) * scale.at(at) + bias.at(at)));
        Values y = SpatialCallsTest.PLAIN.convolve(activated, w, false);
        CudnnDescriptor filter = create("FilterDescriptor");
        Cudnn.call("cudnnSetFilter4dDescriptor", filter, type, 0, 3, 2, 3, 2);
        DataType wide = NormCallsTest.parameterType(type);
        List<Object> constants = List.of(
                0, tensor(type, x.shape()),
                1, ints(2),
                2, ints(1),
                3, tensor(type, scale.shape()),
                6, own(new ActivationDescriptor(cudnn, ActivationDescriptor.Mode.RELU)),
                7, own(new ConvolutionDescriptor(cudnn, ints(1, 0), ints(1, 1), ints(1, 1))),
                8, filter,
                10, filter,
                12, tensor(type, y.shape()),
                14, tensor(type, y.shape()),
                16, tensor(wide, CHANNELS));
        INDArray[] results = {
            output(type, y.shape()), output(wide, CHANNELS), output(wide, CHANNELS), output(type, w.shape()),
        };
        Values dy = draw(y.shape());
        List<Object> variants = List.of(
                0, array(type, x), 1, array(type, scale), 2, array(type, bias), 3, array(type, w), 4, results[3],
                5, results[0], 6, array(type, dy), 7, results[1], 8, results[2]);
        fuse(0, constants, variants);
        fuse(1, constants, variants);
        assertClose("y", y, results[0]);
        assertClose("the sums", NormCallsTest.mean(y, CHANNELS).map(mean -> 18 * mean), results[1], type);
        assertClose("the squares", NormCallsTest.mean(y.map(value -> 18 * value * value), CHANNELS), results[2], type);
        assertClose("dw", gradient(moved -> SpatialCallsTest.PLAIN.convolve(activated, moved, false), w, dy),
                results[3]);
    }

    @Test
    void finalisesStatistics() {
        // The sums of 1, 2, 3 and 6, whose mean is 3 and whose variance is 3.5.
        INDArray[] arrays = DoubleStream.of(12, 50, 4, 1, 0, 0, 0, 0, 1, 2).mapToObj(Nd4j::scalar)
                .toArray(INDArray[]::new);
        CudnnDescriptor one = tensor(DataType.DOUBLE, 1, 1, 1, 1);
        List<Object> constants = List.of(3, one, 16, one, 19, one);
        List<Object> variants = List.of(7, arrays[0], 8, arrays[1], 10, arrays[2], 11, arrays[3], 1, arrays[4],
                2, arrays[5], 12, arrays[6], 13, arrays[7], 14, arrays[8], 15, arrays[9],
                101, new long[] {4}, 102, new double[] {0.75}, 103, new double[] {0.5});
        fuse(2, constants, variants);
        double[] results = Arrays.stream(arrays).skip(4).mapToDouble(array -> array.getDouble(0)).toArray();
        assertArrayEquals(new double[] {2, -5, 3, 0.5, 2.5, 4}, results, 1e-12);
        fuse(3, constants, variants);
        assertEquals(1 - 2.5 * 4 / Math.sqrt(4.5), arrays[5].getDouble(0), 1e-12);
        assertRefused(CudnnException.Status.NOT_SUPPORTED, "the fusion", () -> fuse(4, constants, variants));
    }

    @EachFloatType
    void aGraphRunsInTheOrderOfItsTensors(DataType type) {
        Values x = draw(2, 4, 3, 4);
        Values w = draw(2, 2, 3, 2);
        Values bias = draw(1, 2, 1, 1);
        Values matrix = draw(3, 2);
        INDArray input = strided(type, x);
        INDArray result = output(type, 2, 2, 1, 2);
        try (CudnnGraph graph = new CudnnGraph(cudnn)) {
            CudnnGraph.Tensor[] between = new CudnnGraph.Tensor[4];
            Arrays.setAll(between, k -> graph.virtual(NormCallsTest.parameterType(type), 2, 2, 3, k < 3 ? 3 : 2));
            graph.reduction(Cudnn.Reduction.AVG, between[3], graph.tensor(result))
                    .pointwise(CudnnGraph.Pointwise.RELU, between[1], between[2])
                    .matmul(between[2], graph.tensor(array(type, matrix)), between[3])
                    .pointwise(CudnnGraph.Pointwise.ADD, between[0], graph.tensor(array(type, bias)), between[1])
                    .convolution(shape(1, 0), shape(1, 1), shape(1, 1), graph.tensor(input),
                            graph.tensor(array(type, w)), between[0]);
            for (Values current : List.of(x, x.map(value -> -value))) {
                input.assign(array(type, current));
                graph.execute();
                Values sums = SpatialCallsTest.PLAIN.convolve(current, w, false);
                Values activated = tabulate(sums.shape(), at -> Math.max(0, sums.at(at) + bias.at(at)));
                Values expected = tabulate(result.shape(),
                        at -> sum(shape(3, 3), k -> activated.at(at[0], at[1], k[0], k[1]) * matrix.at(k[1], at[3])));
                assertClose("the result", expected.map(total -> total / 3), result);
            }
        }
    }

    /** Returns the normal distribution's cumulative function, by its series. */
    private static double normalBelow(double x) {
        double total = 0;
        double term = x;
        for (int k = 3; k < 60; k += 2) {
            total += term;
            term *= x * x / k;
        }
        return 0.5 + total * Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    }

    @EachFloatType
    void aGraphHasActivationsAndTheirGradients(DataType type) {
        Values x = draw(3, 5);
        Values dy = draw(3, 5);
        Map<CudnnGraph.Pointwise, DoubleUnaryOperator> functions = Map.of(
                CudnnGraph.Pointwise.RELU, value -> Math.max(value, 0),
                CudnnGraph.Pointwise.TANH, Math::tanh,
                CudnnGraph.Pointwise.SIGMOID, CudnnChecks::sigmoid,
                CudnnGraph.Pointwise.ELU, value -> value > 0 ? value : Math.expm1(value),
                CudnnGraph.Pointwise.GELU, value -> value * normalBelow(value),
                CudnnGraph.Pointwise.SOFTPLUS, value -> Math.log1p(Math.exp(value)),
                CudnnGraph.Pointwise.SWISH, value -> value * sigmoid(value));
        functions.forEach((mode, function) -> {
            INDArray y = output(type, 3, 5);
            INDArray dx = output(type, 3, 5);
            try (CudnnGraph graph = new CudnnGraph(cudnn)) {
                CudnnGraph.Tensor input = graph.tensor(array(type, x));
                graph.pointwise(mode, input, graph.tensor(y));
                graph.gradient(mode, input, graph.tensor(array(type, dy)), graph.tensor(dx)).execute();
            }
            assertClose(mode.name(), x.map(function), y);
            assertClose(mode + "'s gradient", gradient(moved -> moved.map(function), x, dy), dx);
        });
    }

    /** Makes a finalised descriptor from attributes, each given as its number, its type and its elements. */
    private CudnnDescriptor backend(int kind, Object... attributes) {
        CudnnDescriptor descriptor = own(CudnnDescriptor.create("cudnnBackendCreateDescriptor", kind));
        for (int at = 0; at < attributes.length; at += 3) {
            Object elements = attributes[at + 2];
            int count = elements.getClass().isArray() ? Array.getLength(elements) : 1;
            Cudnn.call("cudnnBackendSetAttribute", descriptor, attributes[at], attributes[at + 1], count, elements);
        }
        Cudnn.call("cudnnBackendFinalize", descriptor);
        return descriptor;
    }

    private CudnnDescriptor edge(long id, long... shape) {
        return backend(17, 901, 1, ints(1), 902, INT64, shape, 903, INT64, Nd4j.getStrides(shape, 'c'), 906, INT64,
                shape(id));
    }

    @Test
    void heuristicsGiveAnEngineForGroupedGradients() {
        Values x = draw(2, 4, 3, 4);
        Values w = draw(6, 2, 3, 2);
        Values dy = draw(2, 6, 3, 3);
        CudnnDescriptor convolution = backend(1, 101, 7, ints(1), 106, INT64, shape(2), 105, INT64, shape(1, 0),
                104, INT64, shape(1, 0), 103, INT64, shape(1, 1), 102, INT64, shape(1, 1));
        CudnnDescriptor[] operations = {
            backend(12, 706, 4, new float[] {2}, 708, DESCRIPTOR, convolution, 709, DESCRIPTOR, edge(1, 2, 3, 2, 3, 2),
                    710, DESCRIPTOR, edge(3, 2, 2, 2, 3, 4), 711, DESCRIPTOR, edge(2, 2, 2, 3, 3, 3)),
            backend(11, 713, 5, new double[] {1}, 714, DESCRIPTOR, convolution, 715, DESCRIPTOR, edge(4, 2, 3, 2, 3, 2),
                    716, DESCRIPTOR, edge(0, 2, 2, 2, 3, 4), 717, DESCRIPTOR, edge(2, 2, 2, 3, 3, 3)),
        };
        CudnnDescriptor heuristics = backend(4, 201, DESCRIPTOR,
                backend(15, 800, 0, cudnn, 801, DESCRIPTOR, operations));
        CudnnDescriptor configuration = own(CudnnDescriptor.create("cudnnBackendCreateDescriptor", 3));
        long[] answers = {-1, -1};
        assertRefused(CudnnException.Status.NOT_INITIALIZED, "not been finalised",
                () -> Cudnn.call("cudnnBackendGetAttribute", configuration, 300, DESCRIPTOR, 0, answers, null));
        Cudnn.call("cudnnBackendGetAttribute", heuristics, 202, DESCRIPTOR, 1, answers, configuration);
        assertEquals(1, answers[0]);
        CudnnDescriptor plan = backend(5, 400, 0, cudnn, 401, DESCRIPTOR, configuration);
        Cudnn.call("cudnnBackendGetAttribute", plan, 402, INT64, 1, null, answers);
        assertArrayEquals(shape(0, -1), answers);

        INDArray[] arrays = {x.toArray(), w.toArray(), dy.toArray(), output(DataType.DOUBLE, x.shape()), w.toArray()};
        Cudnn.call("cudnnBackendExecute", cudnn, plan, backend(16, 1000, INT64, shape(0, 1, 2, 3, 4), 1001, 6, arrays));
        assertClose("dx", gradient(moved -> SpatialCallsTest.PLAIN.convolve(moved, w, false), x, dy), arrays[3].div(2));
        assertClose("dw", gradient(moved -> SpatialCallsTest.PLAIN.convolve(x, moved, false), w, dy),
                arrays[4].sub(arrays[1]));

        Cudnn.call("cudnnBackendInitialize", plan);
        assertRefused(CudnnException.Status.BAD_PARAM, "PLAN_CONFIGURATION",
                () -> Cudnn.call("cudnnBackendFinalize", plan));
    }
}
