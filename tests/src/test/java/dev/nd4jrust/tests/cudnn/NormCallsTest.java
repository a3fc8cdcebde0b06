package dev.nd4jrust.tests.cudnn;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.function.BinaryOperator;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.ActivationDescriptor;
import org.nd4j.nativeblas.BatchNormalization;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.nativeblas.CudnnDescriptor;
import org.nd4j.nativeblas.DropoutDescriptor;
import org.nd4j.nativeblas.LrnDescriptor;

/** Batch norm, the normalisation API, the local norms and dropout. */
final class NormCallsTest extends CudnnChecks {
    private static final long[] SHAPE = {3, 2, 2, 3};
    private static final double EPSILON = 0.01;

    static DataType parameterType(DataType type) {
        return type == DataType.DOUBLE ? type : DataType.FLOAT;
    }

    /** Returns the mean along the axes where {@code kept} has length 1. */
    static Values mean(Values x, long[] kept) {
        long[] reduced = x.shape();
        Arrays.setAll(reduced, axis -> reduced[axis] / kept[axis]);
        return tabulate(kept, at -> sum(reduced, other -> {
            Arrays.setAll(other, axis -> other[axis] + at[axis]);
            return x.at(other);
        }) / Values.lengthOf(reduced));
    }

    static Values variance(Values x, long[] kept) {
        Values mean = mean(x, kept);
        return mean(tabulate(x.shape(), at -> Math.pow(x.at(at) - mean.at(at), 2)), kept);
    }

    private static Values normalise(Values x, Values mean, Values variance, Values scale, Values bias) {
        return tabulate(SHAPE,
                at -> (x.at(at) - mean.at(at)) / Math.sqrt(variance.at(at) + EPSILON) * scale.at(at) + bias.at(at));
    }

    private static Values train(Values x, Values scale, Values bias) {
        return normalise(x, mean(x, scale.shape()), variance(x, scale.shape()), scale, bias);
    }

    @EachFloatType
    void normalisesABatch(DataType type) {
        checkBatchNorm(type, BatchNormalization.Mode.SPATIAL, shape(1, 2, 1, 1));
        checkBatchNorm(type, BatchNormalization.Mode.PER_ACTIVATION, shape(1, 2, 2, 3));
    }

    private void checkBatchNorm(DataType type, BatchNormalization.Mode mode, long[] kept) {
        DataType wide = parameterType(type);
        Values x = draw(SHAPE);
        Values dy = draw(SHAPE);
        Values scale = draw(kept);
        Values bias = draw(kept);
        Values old = draw(kept).map(Math::abs);
        BatchNormalization norm = new BatchNormalization(cudnn, mode, EPSILON, array(wide, scale), strided(wide, bias));
        assertBlends("inference", type, normalise(x, bias, old, scale, bias),
                (alpha, beta, y) -> norm.infer(alpha, array(type, x), array(wide, bias), array(wide, old), beta, y));

        INDArray y = output(type, SHAPE);
        INDArray[] running = {array(wide, old), strided(wide, old)};
        BatchNormalization.Saved saved = norm.train(array(type, x), 0.25, running[0], running[1], y);
        Values mean = mean(x, kept);
        Values variance = variance(x, kept);
        double count = (double) x.length() / mean.length();
        assertClose("y", train(x, scale, bias), y);
        assertClose("the mean", mean, saved.mean());
        assertClose("the deviation", variance.map(value -> 1 / Math.sqrt(value + EPSILON)), saved.inverseDeviation());
        assertClose("the running mean", tabulate(kept, at -> 0.75 * old.at(at) + 0.25 * mean.at(at)), running[0]);
        assertClose("the running variance",
                tabulate(kept, at -> 0.75 * old.at(at) + 0.25 * variance.at(at) * count / (count - 1)), running[1]);

        INDArray[] gradients = {output(type, SHAPE), output(wide, kept), output(wide, kept)};
        norm.backward(array(type, x), saved, array(type, dy), gradients[0], gradients[1], gradients[2]);
        assertClose("dx", gradient(moved -> train(moved, scale, bias), x, dy), gradients[0]);
        assertClose("dscale", gradient(moved -> train(x, moved, bias), scale, dy), gradients[1]);
        assertClose("dbias", gradient(moved -> train(x, scale, moved), bias, dy), gradients[2]);
    }

    @EachFloatType
    void fusesASumAndAnActivation(DataType type) {
        checkFusion(type, false);
        checkFusion(type, true);
    }

    private void checkFusion(DataType type, boolean general) {
        DataType wide = parameterType(type);
        Values[] in = {draw(SHAPE), draw(SHAPE), draw(1, 2, 1, 1), draw(1, 2, 1, 1), draw(SHAPE)};
        BinaryOperator<Values> formula = (input, added) -> {
            Values normalised = train(input, in[2], in[3]);
            return tabulate(SHAPE, at -> Math.tanh(normalised.at(at) + added.at(at)));
        };
        INDArray x = array(type, in[0]);
        INDArray z = array(type, in[1]);
        INDArray scale = array(wide, in[2]);
        INDArray bias = array(wide, in[3]);
        INDArray dy = array(type, in[4]);
        INDArray y = output(type, SHAPE);
        INDArray dx = output(type, SHAPE);
        INDArray dz = output(type, SHAPE);
        CudnnDescriptor tanh = own(new ActivationDescriptor(cudnn, ActivationDescriptor.Mode.TANH));
        CudnnDescriptor derived = create("TensorDescriptor");
        long[] size = new long[1];
        if (general) {
            Cudnn.call("cudnnDeriveNormTensorDescriptor", derived, derived, x, 1, 1);
            Cudnn.call("cudnnGetNormalizationTrainingReserveSpaceSize", cudnn, 1, 2, 0, tanh, x, size, 1);
            INDArray reserve = space(size[0]);
            Cudnn.call("cudnnNormalizationForwardTraining", cudnn, 1, 2, 0, 1.0, 0.0, x, x, derived, scale, bias, 1.0,
                    derived, null, null, EPSILON, null, null, tanh, z, z, y, y, null, 0, reserve, size[0], 1);
            Cudnn.call("cudnnNormalizationBackward", cudnn, 1, 2, 0, 1.0, 0.0, 1.0, 0.0, x, x, y, y, dy, dy, dz, dz, dx,
                    dx, derived, scale, bias, scale.dup(), bias.dup(), EPSILON, derived, null, null, tanh, null, 0,
                    reserve, size[0], 1);
            assertBlends("inference", type, formula.apply(in[0], in[1]), (alpha, beta, out) -> Cudnn.call(
                    "cudnnNormalizationForwardInference", cudnn, 1, 2, 0, alpha, beta, x, x, derived, scale, bias,
                    derived, array(wide, mean(in[0], scale.shape())), array(wide, variance(in[0], scale.shape())), z, z,
                    tanh, out, out, EPSILON, 1));
        } else {
            Cudnn.call("cudnnDeriveBNTensorDescriptor", derived, x, 2);
            Cudnn.call("cudnnGetBatchNormalizationTrainingExReserveSpaceSize", cudnn, 2, 2, tanh, x, size);
            INDArray reserve = space(size[0]);
            Cudnn.call("cudnnBatchNormalizationForwardTrainingEx", cudnn, 2, 2, 1.0, 0.0, x, x, z, z, y, y, derived,
                    scale, bias, 1.0, null, null, EPSILON, null, null, tanh, null, 0, reserve, size[0]);
            Cudnn.call("cudnnBatchNormalizationBackwardEx", cudnn, 2, 2, 1.0, 0.0, 1.0, 0.0, x, x, y, y, dy, dy, dz, dz,
                    dx, dx, derived, scale, bias, scale.dup(), bias.dup(), EPSILON, null, null, tanh, null, 0, reserve,
                    size[0]);
        }
        assertClose("y", formula.apply(in[0], in[1]), y);
        assertClose("dx", gradient(moved -> formula.apply(moved, in[1]), in[0], in[4]), dx);
        assertClose("dz", gradient(moved -> formula.apply(in[0], moved), in[1], in[4]), dz);
    }

    /** Returns the local norm of width {@code width} along the axes where {@code window} is that. */
    private static Values local(Values x, Values means, long[] window) {
        return tabulate(x.shape(), at -> x.at(at) * Math.pow(1.5 + 2 * sum(window, tap -> {
            for (int axis = 0; axis < tap.length; axis++) {
                tap[axis] += at[axis] - (window[axis] - 1) / 2;
                if (tap[axis] < 0 || tap[axis] >= x.size(axis)) {
                    return 0;
                }
            }
            return Math.pow(x.at(tap) - means.at(tap), 2);
        }) / Values.lengthOf(window), -0.75));
    }

    @EachFloatType
    void normalisesByNeighbours(DataType type) {
        Values x = draw(1, 5, 3, 3);
        Values means = draw(x.shape());
        Values zeros = means.map(value -> 0);
        Values dy = draw(x.shape());
        for (int width : ints(3, 4)) {
            LrnDescriptor norm = own(new LrnDescriptor(cudnn, width, 2, 0.75, 1.5));
            long[] across = {1, width, 1, 1};
            assertBlends("LRN", type, local(x, zeros, across),
                    (alpha, beta, y) -> norm.forward(alpha, array(type, x), beta, y));
            assertBlends("LRN's gradient", type, gradient(moved -> local(moved, zeros, across), x, dy),
                    (alpha, beta, dx) -> norm.backward(alpha, array(type, x), array(type, dy), beta, dx));

            long[] square = {1, 1, width, width};
            assertBlends("divisive", type, local(x, means, square),
                    (alpha, beta, y) -> norm.divisive(alpha, array(type, x), array(type, means), beta, y));
            assertBlends("dx", type, gradient(moved -> local(moved, zeros, square), x, dy),
                    (alpha, beta, dx) ->
                            norm.divisiveBackward(alpha, array(type, x), null, array(type, dy), beta, dx, null));
            assertBlends("dmeans", type, gradient(moved -> local(x, moved, square), means, dy), (alpha, beta, out) ->
                    norm.divisiveBackward(alpha, array(type, x), array(type, means), array(type, dy), beta,
                            array(type, x), out));
        }
    }

    @EachFloatType
    void dropsOut(DataType type) {
        DropoutDescriptor dropout = own(new DropoutDescriptor(cudnn, 0.75, -1));
        Values x = draw(40, 100);
        INDArray[] results = {output(type, x.shape()), output(type, x.shape()), output(type, x.shape())};
        INDArray reserve = dropout.forward(array(type, x), results[0]);
        dropout.forward(array(type, x), results[1]);
        dropout.backward(reserve, strided(type, x), results[2]);
        Values first = Values.of(results[0]);
        Values second = Values.of(results[1]);
        assertClose("the survivors", tabulate(x.shape(), at -> first.at(at) == 0 ? 0 : 4 * x.at(at)), results[0]);
        assertClose("the gradient's mask", first, results[2]);
        // The bounds are five standard deviations.
        assertEquals(1000, sum(x.shape(), at -> first.at(at) == 0 ? 0 : 1), 137);
        assertEquals(250, sum(x.shape(), at -> first.at(at) * second.at(at) == 0 ? 0 : 1), 77);
    }
}
