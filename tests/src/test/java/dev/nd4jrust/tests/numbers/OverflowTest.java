package dev.nd4jrust.tests.numbers;

import static dev.nd4jrust.tests.numbers.Calls.array;
import static dev.nd4jrust.tests.numbers.Calls.ints;
import static dev.nd4jrust.tests.numbers.Calls.reals;
import static dev.nd4jrust.tests.numbers.Calls.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Results that fit their type come out right, although a plain formula would overflow or vanish on the way. */
final class OverflowTest {
    private final List<DynamicTest> tests = new ArrayList<>();

    /** Checks a function of (3s, 4s), for a huge and a tiny power of two s, against {@code factor * s ^ degree}. */
    private void scales(String name, int degree, double factor, Function<INDArray, INDArray> op) {
        for (DataType type : Calls.FLOATS) {
            double huge = Math.scalb(1.0, Math.getExponent(Calls.greatest(type)) - 3);
            for (double scale : new double[] {huge, 1 / huge}) {
                tests.add(dynamicTest(name + " " + type + " " + scale, () -> assertNear(type,
                        factor * Math.pow(scale, degree), op.apply(array(type, 3 * scale, 4 * scale)))));
            }
        }
    }

    private static void assertNear(DataType type, double expected, INDArray actual) {
        assertEquals(expected, reals(actual)[0], 4 * Calls.epsilon(type) * Math.abs(expected));
    }

    private static INDArray swapped(INDArray x) {
        return Transforms.reverse(x, true);
    }

    @TestFactory
    List<DynamicTest> normsAndDistances() {
        scales("norm2", 1, 5, x -> x.norm2());
        scales("reduce_norm2", 1, 5, x -> run("reduce_norm2", x));
        scales("nrm2", 1, 5, x -> Nd4j.scalar(Nd4j.getBlasWrapper().nrm2(x)));
        scales("3-norm", 1, Math.cbrt(91), x -> Nd4j.exec(DynamicCustomOp.builder("norm").addInputs(x)
                .addIntegerArguments(0).addFloatingPointArguments(5.0, 3.0).build())[0]);
        scales("mean", 1, 3.5, x -> x.mean());
        scales("std", 1, 0.5, x -> x.std(false, 0));
        scales("euclidean", 1, 5, x -> Nd4j.math().euclideanDistance(x, x.like()));
        scales("cosineSimilarity", 0, 0.96, x -> Nd4j.math().cosineSimilarity(x, swapped(x)));
        scales("allCosineSimilarities", 0, 0.96,
                x -> Transforms.allCosineSimilarities(x.reshape(1, 2), swapped(x).reshape(1, 2), 1));
        scales("unitVec", 0, 0.6, Transforms::unitVec);
        scales("clipbynorm", 1, 0.75, x -> run("clipbynorm", x, x.getScalar(0).div(3).mul(1.25)));
        scales("clip_by_global_norm", 1, 5, x -> Nd4j.exec(DynamicCustomOp.builder("clip_by_global_norm")
                .addInputs(x).addFloatingPointArguments(1.0).build())[1]);
        scales("pnormpool2d", 1, 5,
                x -> run("pnormpool2d", ints(1, 2, 1, 1, 0, 0, 1, 1, 0, 2, 0), x.reshape(1, 1, 1, 2)));
        scales("gradient of norm2", 0, 0.6, x -> run("reduce_norm2_bp", x, Nd4j.scalar(x.dataType(), 1)));
        return tests;
    }

    private void logits(String name, double expected, BinaryOperator<INDArray> op) {
        for (DataType type : Calls.FLOATS) {
            tests.add(dynamicTest(name + " " + type, () -> assertNear(type, expected, op.apply(
                    array(type, -16384, 16384, 16384).reshape(1, 3), array(type, 1, 0, 0).reshape(1, 3)))));
        }
    }

    @TestFactory
    List<DynamicTest> exponentialsAndLosses() {
        double surprise = 32768 + Math.log(2);
        logits("softmax", 0.5, (x, labels) -> Transforms.softmax(x).getColumn(1));
        logits("softmax of columns", 0.5, (x, labels) -> Nd4j.nn().softmax(x.transpose(), 0).getRow(1));
        logits("softmax_bp", 0.25, (x, labels) -> run("softmax_bp", x, swapped(labels)).getColumn(2));
        logits("logSoftmax", -surprise, (x, labels) -> Nd4j.nn().logSoftmax(x));
        logits("log_softmax_bp", -0.5, (x, labels) -> run("log_softmax_bp", x, labels).getColumn(1));
        logits("logSumExp", 16384 + Math.log(2), (x, labels) -> Nd4j.math().logSumExp(x));
        logits("softmaxCrossEntropy", surprise, (x, labels) -> Nd4j.loss().softmaxCrossEntropy(labels, x, null));
        logits("sparseSoftmaxCrossEntropy", surprise,
                (x, labels) -> Nd4j.loss().sparseSoftmaxCrossEntropy(x, Nd4j.createFromArray(0)));
        logits("softmax_cross_entropy_loss_with_logits", surprise,
                (x, labels) -> run("softmax_cross_entropy_loss_with_logits", x, labels));
        logits("sigmoidCrossEntropy", 16384, (x, labels) -> Nd4j.loss().sigmoidCrossEntropy(labels, x, null));
        logits("weighted_cross_entropy_with_logits", 16384,
                (x, labels) -> run("weighted_cross_entropy_with_logits", labels, x, Nd4j.scalar(x.dataType(), 1)));
        logits("huberLoss", 16384 - 1 / 6.0, (x, labels) -> Nd4j.loss().huberLoss(labels, x, null, 1));
        logits("attention", 0.5, (x, labels) -> Nd4j.nn().dotProductAttention(labels.getColumn(0).reshape(1, 1, 1),
                x.reshape(1, 1, 3), swapped(labels).reshape(1, 1, 3), null, false));
        logits("standardize", -Math.sqrt(2), (x, labels) -> Nd4j.math().standardize(x, 1));
        return tests;
    }

    /** The median of a gamma variate of shape a is a - 1/3, and its deviation is the root of a. */
    @ParameterizedTest
    @ValueSource(doubles = {4e6, 1e8, 1e14})
    void theIncompleteGammaFunctionTakesLargeShapes(double a) {
        INDArray shapes = array(DataType.DOUBLE, a, a, a);
        INDArray x = array(DataType.DOUBLE, a - 1 / 3.0, a + Math.sqrt(a), 0);
        assertArrayEquals(new double[] {0.5, 0.84134475, 0}, reals(run("igamma", shapes, x)), 1e-7);
        assertArrayEquals(new double[] {0.5, 0.15865525, 1}, reals(run("igammac", shapes, x)), 1e-7);
    }

    @Test
    void aHighNormOfAWindowIsNearItsGreatestElement() {
        INDArray window = array(DataType.FLOAT, 3, 4).reshape(1, 1, 1, 2);
        int[] arguments = ints(1, 2, 1, 1, 0, 0, 1, 1, 0, 255, 0);
        assertNear(DataType.FLOAT, 4, run("pnormpool2d", arguments, window));
        INDArray gradient = run("pnormpool2d_bp", arguments, window, Nd4j.ones(DataType.FLOAT, 1, 1, 1, 1));
        assertArrayEquals(new double[] {0, 1}, reals(gradient), 1e-4);
    }
}
