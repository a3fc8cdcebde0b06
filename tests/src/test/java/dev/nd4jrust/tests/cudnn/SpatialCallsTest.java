package dev.nd4jrust.tests.cudnn;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.ActivationDescriptor;
import org.nd4j.nativeblas.ConvolutionDescriptor;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.PoolingDescriptor;
import org.nd4j.nativeblas.SpatialTransformerDescriptor;
import org.nd4j.nativeblas.TensorDescriptor;

/** Convolution, pooling and the spatial transformer. */
final class SpatialCallsTest extends CudnnChecks {
    /** The geometry of a convolution or a pooling, and their definitions. */
    static final class Window {
        final int[] padding;
        final int[] strides;
        final int[] dilations;

        Window(int[] padding, int[] strides, int[] dilations) {
            this.padding = padding;
            this.strides = strides;
            this.dilations = dilations;
        }

        long[] outputShape(Values x, long channels, long[] taps) {
            long[] shape = x.shape();
            shape[1] = channels;
            for (int axis = 0; axis < taps.length; axis++) {
                long extent = (taps[axis] - 1) * dilations[axis] + 1;
                shape[2 + axis] = (shape[2 + axis] + 2L * padding[axis] - extent) / strides[axis] + 1;
            }
            return shape;
        }

        /** Returns what a tap of the window at an output's index reads, which is NaN in the padding. */
        double read(Values x, long[] output, long channel, long[] tap) {
            long[] at = output.clone();
            at[1] = channel;
            for (int axis = 0; axis < tap.length; axis++) {
                at[2 + axis] = output[2 + axis] * strides[axis] + tap[axis] * dilations[axis] - padding[axis];
                if (at[2 + axis] < 0 || at[2 + axis] >= x.size(2 + axis)) {
                    return Double.NaN;
                }
            }
            return x.at(at);
        }

        Values convolve(Values x, Values w, boolean flipped) {
            long[] taps = Arrays.copyOfRange(w.shape(), 2, w.shape().length);
            long outputsOfGroup = (long) w.size(0) * w.size(1) / x.size(1);
            return tabulate(outputShape(x, w.size(0), taps), at -> sum(shape(w.size(1)), channel -> sum(taps, tap -> {
                long[] weight = at.clone();
                weight[0] = at[1];
                weight[1] = channel[0];
                for (int axis = 0; axis < taps.length; axis++) {
                    weight[2 + axis] = flipped ? taps[axis] - 1 - tap[axis] : tap[axis];
                }
                double value = read(x, at, at[1] / outputsOfGroup * w.size(1) + channel[0], tap);
                return Double.isNaN(value) ? 0 : value * w.at(weight);
            })));
        }

        Values pool(PoolingDescriptor.Mode mode, Values x, long[] taps) {
            return tabulate(outputShape(x, x.size(1), taps), at -> {
                double[] all = tabulate(taps, tap -> read(x, at, at[1], tap)).reals();
                DoubleStream inside = Arrays.stream(all).filter(value -> !Double.isNaN(value));
                if (mode == PoolingDescriptor.Mode.AVERAGE_INCLUDE_PADDING) {
                    return inside.sum() / all.length;
                }
                return (mode == PoolingDescriptor.Mode.MAX ? inside.max() : inside.average()).orElseThrow();
            });
        }
    }

    static final Window PLAIN = new Window(ints(1, 0), ints(1, 1), ints(1, 1));

    @EachFloatType
    void convolves(DataType type) {
        Window uneven = new Window(ints(1, 2), ints(2, 1), ints(1, 2));
        for (ConvolutionDescriptor.Mode mode : ConvolutionDescriptor.Mode.values()) {
            checkConvolution(type, mode, PLAIN, draw(2, 2, 3, 4), draw(3, 2, 3, 2));
            checkConvolution(type, mode, uneven, draw(1, 4, 4, 3), draw(2, 2, 2, 3));
            checkConvolution(type, mode, PLAIN, draw(1, 3, 3, 3), draw(3, 1, 3, 2));
        }
        Window cubic = new Window(ints(0, 1, 0), ints(1, 2, 1), ints(1, 1, 1));
        checkConvolution(type, ConvolutionDescriptor.Mode.CONVOLUTION, cubic, draw(1, 2, 3, 3, 2), draw(2, 2, 2, 2, 2));
    }

    private void checkConvolution(DataType type, ConvolutionDescriptor.Mode mode, Window window, Values x, Values w) {
        ConvolutionDescriptor convolution = own(new ConvolutionDescriptor(
                cudnn, mode, x.size(1) / w.size(1), window.padding, window.strides, window.dilations));
        boolean flipped = mode == ConvolutionDescriptor.Mode.CONVOLUTION;
        Values y = window.convolve(x, w, flipped);
        Values dy = draw(y.shape());
        assertClose("a new output", y, convolution.forward(strided(type, x), strided(type, w)));
        assertBlends("y", type, y,
                (alpha, beta, out) -> convolution.forward(alpha, array(type, x), array(type, w), beta, out));
        assertBlends("dx", type, gradient(moved -> window.convolve(moved, w, flipped), x, dy),
                (alpha, beta, dx) -> convolution.backwardData(alpha, array(type, w), array(type, dy), beta, dx));
        assertBlends("dw", type, gradient(moved -> window.convolve(x, moved, flipped), w, dy),
                (alpha, beta, dw) -> convolution.backwardFilter(alpha, array(type, x), array(type, dy), beta, dw));
    }

    /** So many channels take other kernels than the formula's cases do. */
    @Test
    void aWideFlippedFilterInNhwcIsTheReversedOneInNchw() {
        int[] ones = {1, 1};
        ConvolutionDescriptor plain = own(new ConvolutionDescriptor(cudnn, ones, ones, ones));
        ConvolutionDescriptor flipping =
                own(new ConvolutionDescriptor(cudnn, ConvolutionDescriptor.Mode.CONVOLUTION, 1, ones, ones, ones));
        UnaryOperator<Values> reversed = w -> tabulate(w.shape(), at -> w.at(at[0], at[1], 2 - at[2], 2 - at[3]));
        Function<Values, INDArray> nhwc =
                values -> array(DataType.FLOAT, values).permute(0, 2, 3, 1).dup('c').permute(0, 3, 1, 2);
        Values x = draw(1, 32, 12, 12);
        Values w = draw(32, 32, 3, 3);
        INDArray[] expected = {plain.forward(x.toArray(), reversed.apply(w).toArray()), x.toArray(), w.toArray()};
        plain.backwardData(1, reversed.apply(w).toArray(), x.toArray(), 0, expected[1]);
        plain.backwardFilter(1, x.toArray(), x.toArray(), 0, expected[2]);

        INDArray[] actual = {nhwc.apply(x), nhwc.apply(x), nhwc.apply(w)};
        flipping.forward(1, nhwc.apply(x), nhwc.apply(w), 0, actual[0]);
        flipping.backwardData(1, nhwc.apply(w), nhwc.apply(x), 0, actual[1]);
        flipping.backwardFilter(1, nhwc.apply(x), nhwc.apply(x), 0, actual[2]);
        assertClose("y", Values.of(expected[0]), actual[0]);
        assertClose("dx", Values.of(expected[1]), actual[1]);
        assertClose("dw", reversed.apply(Values.of(expected[2])), actual[2]);
    }

    @EachFloatType
    void fusesABiasAndAnActivation(DataType type) {
        ConvolutionDescriptor convolution = own(new ConvolutionDescriptor(cudnn, ints(1, 0), ints(1, 1), ints(1, 1)));
        ActivationDescriptor relu = own(new ActivationDescriptor(cudnn, ActivationDescriptor.Mode.RELU));
        Values x = draw(2, 2, 3, 4);
        Values w = draw(3, 2, 3, 2);
        Values bias = draw(1, 3, 1, 1);
        Values sums = PLAIN.convolve(x, w, false);
        Values z = draw(sums.shape());
        for (double[] factors : new double[][] {{1, 0}, {2, 0}, {0.5, -1}}) {
            INDArray y = factors[1] == 0 ? output(type, z.shape()) : array(type, z);
            convolution.forward(factors[0], array(type, x), array(type, w), array(type, bias), relu, factors[1], y);
            assertClose("y", tabulate(z.shape(),
                    at -> Math.max(0, factors[0] * sums.at(at) + factors[1] * z.at(at) + bias.at(at))), y);
        }
        assertBlends("db", type, gradient(moved -> moved.fit(z.shape()), bias, z),
                (alpha, beta, db) -> convolution.backwardBias(alpha, array(type, z), beta, db));
    }

    @Test
    void columnsTimesTheFilterAreTheConvolution() {
        ConvolutionDescriptor convolution = own(new ConvolutionDescriptor(cudnn, ints(1, 0), ints(1, 1), ints(1, 1)));
        Values x = draw(2, 2, 3, 4);
        Values w = draw(3, 2, 3, 2);
        INDArray input = x.toArray();
        INDArray columns = output(DataType.DOUBLE, 12, 18);
        Cudnn.call("cudnnIm2Col", cudnn, input, input, w.toArray(), convolution, columns);
        INDArray product = w.toArray().reshape(3, 12).mmul(columns).reshape('c', 3, 2, 3, 3);
        assertClose("y", PLAIN.convolve(x, w, false), product.permute(1, 0, 2, 3));
    }

    @Test
    void foldedDescriptorsGiveTheSameGradient() {
        ConvolutionDescriptor convolution = own(new ConvolutionDescriptor(cudnn, ints(1, 0), ints(1, 1), ints(1, 1)));
        Values x = draw(2, 2, 3, 4);
        Values w = draw(3, 2, 3, 2);
        Values dy = draw(2, 3, 3, 3);
        INDArray[] arrays = {w.toArray(), dy.toArray(), output(DataType.DOUBLE, x.shape())};
        CudnnDescriptor[] folded = {create("FilterDescriptor"), create("TensorDescriptor"), create("TensorDescriptor")};
        CudnnDescriptor[] transforms = new CudnnDescriptor[4];
        Arrays.setAll(transforms, index -> create("TensorTransformDescriptor"));
        CudnnDescriptor foldedConvolution = create("ConvolutionDescriptor");
        Cudnn.call("cudnnGetFoldedConvBackwardDataDescriptors", cudnn, arrays[0], arrays[1], convolution, arrays[2],
                TensorDescriptor.Format.NHWC, folded[0], folded[1], foldedConvolution, folded[2], transforms[0],
                transforms[1], transforms[2], transforms[3]);
        INDArray[] buffers = {space(1024), space(1024), space(1024)};
        Cudnn.call("cudnnTransformFilter", cudnn, transforms[0], 1.0, arrays[0], arrays[0], 0.0, folded[0], buffers[0]);
        Cudnn.call("cudnnTransformTensorEx", cudnn, transforms[1], 1.0, arrays[1], arrays[1], 0.0, folded[1],
                buffers[1]);
        Cudnn.call("cudnnConvolutionBackwardData", cudnn, 1.0, folded[0], buffers[0], folded[1], buffers[1],
                foldedConvolution, 1, null, 0, 0.0, folded[2], buffers[2]);
        Cudnn.call("cudnnTransformTensorEx", cudnn, transforms[3], 1.0, folded[2], buffers[2], 0.0, arrays[2],
                arrays[2]);
        assertClose("dx", gradient(moved -> PLAIN.convolve(moved, w, false), x, dy), arrays[2]);
    }

    @EachFloatType
    void pools(DataType type) {
        for (PoolingDescriptor.Mode mode : PoolingDescriptor.Mode.values()) {
            checkPooling(type, mode, new Window(ints(1, 0), ints(2, 1), ints(1, 1)), ints(3, 2), distinct(2, 2, 5, 4));
            Window cubic = new Window(ints(0, 1, 1), ints(1, 2, 2), ints(1, 1, 1));
            checkPooling(type, mode, cubic, ints(2, 2, 3), distinct(1, 2, 3, 3, 4));
        }
    }

    private void checkPooling(DataType type, PoolingDescriptor.Mode mode, Window window, int[] sizes, Values x) {
        PoolingDescriptor pooling = own(new PoolingDescriptor(cudnn, mode, sizes, window.padding, window.strides));
        UnaryOperator<Values> formula = in -> window.pool(mode, in, Arrays.stream(sizes).asLongStream().toArray());
        Values y = formula.apply(x);
        Values dy = draw(y.shape());
        assertClose("a new output", y, pooling.forward(strided(type, x)));
        assertBlends(mode.name(), type, y, (alpha, beta, out) -> pooling.forward(alpha, array(type, x), beta, out));
        INDArray input = mode == PoolingDescriptor.Mode.MAX ? array(type, x) : null;
        assertBlends(mode + "'s gradient", type, gradient(formula, x, dy),
                (alpha, beta, dx) -> pooling.backward(alpha, input, array(type, dy), beta, dx));
    }

    @EachFloatType
    void transformsSpace(DataType type) {
        SpatialTransformerDescriptor transformer = own(new SpatialTransformerDescriptor(cudnn, type, 2, 2, 3, 4));
        UnaryOperator<Values> affine = theta -> tabulate(shape(2, 3, 4, 2), at -> theta.at(at[0], at[3], 2)
                + theta.at(at[0], at[3], 0) * (at[2] / 1.5 - 1) + theta.at(at[0], at[3], 1) * (at[1] - 1));
        Values theta = draw(2, 2, 3);
        Values dgrid = draw(2, 3, 4, 2);
        INDArray points = output(type, dgrid.shape());
        INDArray dtheta = output(type, theta.shape());
        transformer.grid(array(type, theta), points);
        transformer.gridBackward(array(type, dgrid), dtheta);
        assertClose("the grid", affine.apply(theta), points);
        assertClose("dtheta", gradient(affine, theta, dgrid), dtheta);

        // Each pixel's share of a point falls off as a tent.
        BinaryOperator<Values> sample = (x, grid) -> tabulate(shape(2, 2, 3, 4), at -> sum(shape(3, 5), pixel -> {
            double across = Math.abs((grid.at(at[0], at[2], at[3], 0) + 1) * 2 - pixel[1]);
            double down = Math.abs(grid.at(at[0], at[2], at[3], 1) + 1 - pixel[0]);
            return x.at(at[0], at[1], pixel[0], pixel[1]) * Math.max(0, 1 - across) * Math.max(0, 1 - down);
        }));
        Values x = draw(2, 2, 3, 5);
        Values grid = draw(2, 3, 4, 2).map(value -> 2 * value);
        Values dy = draw(2, 2, 3, 4);
        assertBlends("y", type, sample.apply(x, grid),
                (alpha, beta, y) -> transformer.sample(alpha, array(type, x), array(type, grid), beta, y));
        assertBlends("dx", type, gradient(moved -> sample.apply(moved, grid), x, dy), (alpha, beta, dx) ->
                transformer.sampleBackward(alpha, array(type, x), array(type, grid), array(type, dy), beta, dx,
                        points));
        assertBlends("dgrid", type, gradient(moved -> sample.apply(x, moved), grid, dy), (alpha, beta, out) ->
                transformer.sampleBackward(alpha, array(type, x), array(type, grid), array(type, dy), beta,
                        array(type, x), out));
    }
}
