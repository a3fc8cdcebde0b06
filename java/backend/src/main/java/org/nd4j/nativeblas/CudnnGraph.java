package org.nd4j.nativeblas;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * A graph of operations, in cuDNN's graph API. Operations name their inputs and their output, may be added in any
 * order, and return the graph. It can be run again and again, on whatever its arrays then hold.
 */
public final class CudnnGraph implements AutoCloseable {
    private static final int GRADIENT_MODES = 100;

    private final Cudnn cudnn;
    private final List<CudnnDescriptor> descriptors = new ArrayList<>();
    private final List<CudnnDescriptor> operations = new ArrayList<>();
    private final Map<Long, INDArray> arrays = new LinkedHashMap<>();

    /** They are null until the graph is run, and again once it changes. */
    private CudnnDescriptor plan;
    private CudnnDescriptor pack;

    /** Starts an empty graph. */
    public CudnnGraph(Cudnn cudnn) {
        this.cudnn = cudnn;
    }

    /** Returns a tensor that is an array: an input, or an output. */
    public Tensor tensor(INDArray array) {
        // cuDNN wants a positive stride even for an axis of one element.
        long[] strides = array.stride().clone();
        Arrays.setAll(strides, axis -> array.size(axis) == 1 ? 1 : strides[axis]);
        long id = descriptors.size();
        Tensor tensor = tensor(id, array.dataType(), array.shape(), strides, false);
        arrays.put(id, array);
        return tensor;
    }

    /** Returns a tensor that passes from one operation to others, and is not kept. */
    public Tensor virtual(DataType type, long... shape) {
        return tensor(descriptors.size(), type, shape, Nd4j.getStrides(shape, 'c'), true);
    }

    private Tensor tensor(long id, DataType type, long[] shape, long[] strides, boolean virtual) {
        return new Tensor(new Builder(Kind.TENSOR)
                .code(Attribute.DATA_TYPE, TensorDescriptor.codeOf(type))
                .integers(Attribute.DIMENSIONS, shape)
                .integers(Attribute.STRIDES, strides)
                .integers(Attribute.UNIQUE_ID, id)
                .set(Attribute.IS_VIRTUAL, 1, new boolean[] {virtual})
                .finish());
    }

    /** Adds a cross-correlation, whose groups follow from the channels. Each list has an element for each axis. */
    public CudnnGraph convolution(long[] padding, long[] strides, long[] dilations, Tensor x, Tensor w, Tensor y) {
        CudnnDescriptor convolution = new Builder(Kind.CONVOLUTION)
                .code(Attribute.CONVOLUTION_MODE, ConvolutionDescriptor.Mode.CROSS_CORRELATION.ordinal())
                .integers(Attribute.SPATIAL_DIMS, padding.length)
                .integers(Attribute.PRE_PADDINGS, padding)
                .integers(Attribute.POST_PADDINGS, padding)
                .integers(Attribute.FILTER_STRIDES, strides)
                .integers(Attribute.DILATIONS, dilations)
                .finish();
        return add(new Builder(Kind.FORWARD_OPERATION)
                .link(Attribute.FORWARD_CONVOLUTION, convolution)
                .link(Attribute.FORWARD_X, x.descriptor)
                .link(Attribute.FORWARD_W, w.descriptor)
                .link(Attribute.FORWARD_Y, y.descriptor));
    }

    /** Adds the product of two matrices, or of two batches of them. */
    public CudnnGraph matmul(Tensor a, Tensor b, Tensor product) {
        return add(new Builder(Kind.MATMUL_OPERATION)
                .link(Attribute.MATMUL_DESCRIPTOR, new Builder(Kind.MATMUL).finish())
                .link(Attribute.MATMUL_A, a.descriptor)
                .link(Attribute.MATMUL_B, b.descriptor)
                .link(Attribute.MATMUL_C, product.descriptor));
    }

    /** Adds a function of one operand. */
    public CudnnGraph pointwise(Pointwise function, Tensor x, Tensor y) {
        return add(pointwise(function.code, x).link(Attribute.POINTWISE_Y, y.descriptor));
    }

    /** Adds a function of two operands, which are broadcast. */
    public CudnnGraph pointwise(Pointwise function, Tensor x, Tensor b, Tensor y) {
        return add(pointwise(function.code, x)
                .link(Attribute.POINTWISE_B, b.descriptor)
                .link(Attribute.POINTWISE_Y, y.descriptor));
    }

    /** Adds the gradient of an activation at {@code x}. */
    public CudnnGraph gradient(Pointwise activation, Tensor x, Tensor dy, Tensor dx) {
        if (activation.code < GRADIENT_MODES) {
            throw new IllegalArgumentException(activation + " is not an activation");
        }
        return add(pointwise(activation.code + GRADIENT_MODES, x)
                .link(Attribute.POINTWISE_DY, dy.descriptor)
                .link(Attribute.POINTWISE_DX, dx.descriptor));
    }

    private Builder pointwise(int mode, Tensor x) {
        CudnnDescriptor function = new Builder(Kind.POINTWISE)
                .code(Attribute.POINTWISE_MODE, mode)
                .code(Attribute.POINTWISE_NAN_PROPAGATION, Cudnn.PROPAGATE_NAN)
                .finish();
        return new Builder(Kind.POINTWISE_OPERATION)
                .link(Attribute.POINTWISE_DESCRIPTOR, function)
                .link(Attribute.POINTWISE_X, x.descriptor);
    }

    /** Adds a reduction along the axes where {@code y} has length 1. */
    public CudnnGraph reduction(Cudnn.Reduction reduction, Tensor x, Tensor y) {
        CudnnDescriptor reducer = new Builder(Kind.REDUCTION).code(Attribute.REDUCER, reduction.ordinal()).finish();
        return add(new Builder(Kind.REDUCTION_OPERATION)
                .link(Attribute.REDUCTION_DESCRIPTOR, reducer)
                .link(Attribute.REDUCTION_X, x.descriptor)
                .link(Attribute.REDUCTION_Y, y.descriptor));
    }

    private CudnnGraph add(Builder operation) {
        operations.add(operation.finish());
        plan = null;
        return this;
    }

    /** Runs the operations. */
    public void execute() {
        if (plan == null) {
            pack = new Builder(Kind.VARIANT_PACK)
                    .integers(Attribute.UNIQUE_IDS, arrays.keySet().stream().mapToLong(id -> id).toArray())
                    .set(Attribute.DATA_POINTERS, arrays.size(), arrays.values().toArray(new INDArray[0]))
                    .finish();
            CudnnDescriptor graph = new Builder(Kind.GRAPH)
                    .link(Attribute.GRAPH_HANDLE, cudnn)
                    .link(Attribute.GRAPH_OPS, operations.toArray(new CudnnDescriptor[0]))
                    .finish();
            CudnnDescriptor engine = new Builder(Kind.ENGINE).link(Attribute.ENGINE_GRAPH, graph).finish();
            CudnnDescriptor configuration = new Builder(Kind.CONFIGURATION).link(Attribute.ENGINE, engine).finish();
            plan = new Builder(Kind.PLAN).link(Attribute.CONFIGURATION, configuration).finish();
        }
        Cudnn.call("cudnnBackendExecute", cudnn, plan, pack);
    }

    @Override
    public void close() {
        descriptors.forEach(CudnnDescriptor::close);
    }

    /** A tensor of a graph. */
    public static final class Tensor {
        private final CudnnDescriptor descriptor;

        private Tensor(CudnnDescriptor descriptor) {
            this.descriptor = descriptor;
        }
    }

    /** The element-wise functions. The first four take two operands. */
    public enum Pointwise {
        ADD(0), MUL(1), MIN(2), MAX(3), SQRT(4), RELU(100), TANH(101), SIGMOID(102), ELU(103), GELU(104), SOFTPLUS(105),
        SWISH(106);

        private final int code;

        Pointwise(int code) {
            this.code = code;
        }
    }

    private enum Kind {
        POINTWISE(0), CONVOLUTION(1), ENGINE(2), CONFIGURATION(3), PLAN(5), FORWARD_OPERATION(10),
        POINTWISE_OPERATION(13), GRAPH(15), VARIANT_PACK(16), TENSOR(17), MATMUL(18), MATMUL_OPERATION(19),
        REDUCTION(21), REDUCTION_OPERATION(22);

        private final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    /** cuDNN's number for each attribute, and for the type of its elements. */
    private enum Attribute {
        POINTWISE_MODE(0, 14), POINTWISE_NAN_PROPAGATION(2, 10), CONVOLUTION_MODE(101, 7), DILATIONS(102, 3),
        FILTER_STRIDES(103, 3), POST_PADDINGS(104, 3), PRE_PADDINGS(105, 3), SPATIAL_DIMS(106, 3), ENGINE(300, 15),
        CONFIGURATION(401, 15), FORWARD_CONVOLUTION(702, 15), FORWARD_W(703, 15), FORWARD_X(704, 15),
        FORWARD_Y(705, 15), POINTWISE_DESCRIPTOR(750, 15), POINTWISE_X(751, 15), POINTWISE_B(752, 15),
        POINTWISE_Y(753, 15), POINTWISE_DX(756, 15), POINTWISE_DY(757, 15), GRAPH_HANDLE(800, 0), GRAPH_OPS(801, 15),
        DATA_TYPE(901, 1), DIMENSIONS(902, 3), STRIDES(903, 3), UNIQUE_ID(906, 3), IS_VIRTUAL(907, 2),
        UNIQUE_IDS(1000, 3), DATA_POINTERS(1001, 6), ENGINE_GRAPH(1300, 15), MATMUL_A(1520, 15), MATMUL_B(1521, 15),
        MATMUL_C(1522, 15), MATMUL_DESCRIPTOR(1523, 15), REDUCER(1600, 18), REDUCTION_X(1610, 15),
        REDUCTION_Y(1611, 15), REDUCTION_DESCRIPTOR(1612, 15);

        private final int code;
        private final int type;

        Attribute(int code, int type) {
            this.code = code;
            this.type = type;
        }
    }

    /** Sets up one of the graph's descriptors. */
    private final class Builder {
        private final CudnnDescriptor descriptor;

        Builder(Kind kind) {
            descriptor = CudnnDescriptor.create("cudnnBackendCreateDescriptor", kind.code);
            descriptors.add(descriptor);
        }

        Builder set(Attribute attribute, int count, Object elements) {
            Cudnn.call("cudnnBackendSetAttribute", descriptor, attribute.code, attribute.type, count, elements);
            return this;
        }

        Builder code(Attribute attribute, int code) {
            return set(attribute, 1, new int[] {code});
        }

        Builder integers(Attribute attribute, long... values) {
            return set(attribute, values.length, values);
        }

        Builder link(Attribute attribute, CudnnDescriptor... others) {
            return set(attribute, others.length, others);
        }

        CudnnDescriptor finish() {
            Cudnn.call("cudnnBackendFinalize", descriptor);
            return descriptor;
        }
    }
}
