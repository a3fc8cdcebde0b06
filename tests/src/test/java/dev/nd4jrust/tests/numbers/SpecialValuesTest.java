package dev.nd4jrust.tests.numbers;

import static dev.nd4jrust.tests.numbers.Calls.array;
import static dev.nd4jrust.tests.numbers.Calls.ints;
import static dev.nd4jrust.tests.numbers.Calls.reals;
import static dev.nd4jrust.tests.numbers.Calls.run;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.NaN;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.special.Erf;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Mish;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDMath;
import org.nd4j.linalg.factory.ops.NDNN;
import org.nd4j.linalg.ops.transforms.Transforms;

/** NaN, infinities, signed zeros and subnormals, in each floating-point type, against definitions written in DOUBLE. */
final class SpecialValuesTest {
    private static final NDMath MATH = new NDMath();
    private static final NDNN NN = new NDNN();

    private final List<DynamicTest> tests = new ArrayList<>();

    private static double[] specials(DataType type) {
        double least = Calls.least(type);
        double greatest = Calls.greatest(type);
        return new double[] {
            NaN, POSITIVE_INFINITY, NEGATIVE_INFINITY, 0.0, -0.0, least, -least, 8 * least, greatest, -greatest, 1, -1,
            0.5, -2, 3,
        };
    }

    /** Whether a result is the expected one, but for rounding to the type. */
    private static boolean agrees(DataType type, double expected, double actual, boolean signedZeros) {
        double rounded = array(type, expected).getDouble(0);
        if (!Double.isFinite(rounded) || expected == 0 && signedZeros) {
            return Double.compare(rounded, actual) == 0;
        }
        double slack = signedZeros ? 0.75 * Calls.least(type) : 2 * Calls.least(type);
        return Math.abs(actual - expected) <= 8 * Calls.epsilon(type) * Math.abs(expected) + slack
                || Double.compare(rounded, actual) == 0;
    }

    private void each(String name, Consumer<DataType> check) {
        Calls.FLOATS.forEach(type -> tests.add(dynamicTest(name + " " + type, () -> check.accept(type))));
    }

    private void unary(String name, boolean signedZeros, UnaryOperator<INDArray> op, DoubleUnaryOperator definition) {
        each(name, type -> {
            double[] x = specials(type);
            // Repeats put each value both in a whole vector and in a loop's tail.
            double[] actual = reals(op.apply(Nd4j.tile(array(type, x), 5)));
            assertEquals(List.of(), IntStream.range(0, actual.length)
                    .filter(k -> !agrees(type, definition.applyAsDouble(x[k % x.length]), actual[k], signedZeros))
                    .mapToObj(k -> x[k % x.length] + " gives " + actual[k]).distinct().collect(Collectors.toList()));
        });
    }

    /** A function whose definition gives each zero its sign. */
    private void function(String name, UnaryOperator<INDArray> op, DoubleUnaryOperator definition) {
        unary(name, true, op, definition);
    }

    private void activation(String name, UnaryOperator<INDArray> op, DoubleUnaryOperator definition) {
        unary(name, false, op, definition);
    }

    private static double sigmoid(double x) {
        return Math.exp(Math.min(x, 0)) / (1 + Math.exp(-Math.abs(x)));
    }

    private static double softplus(double x) {
        return Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
    }

    private static double gated(double x, double gate) {
        return gate == 0 ? 0 : x * gate;
    }

    private static double truth(boolean holds) {
        return holds ? 1 : 0;
    }

    @TestFactory
    List<DynamicTest> functions() {
        function("abs", MATH::abs, Math::abs);
        function("neg", INDArray::neg, x -> -x);
        function("sign", MATH::sign, Math::signum);
        function("floor", MATH::floor, Math::floor);
        function("ceil", MATH::ceil, Math::ceil);
        function("rint", x -> run("rint", x), Math::rint);
        function("round", MATH::round, x -> Math.abs(x) == 0.5 ? 2 * x : Math.rint(x));
        function("square", MATH::square, x -> x * x);
        function("cube", MATH::cube, x -> x * x * x);
        function("reciprocal", MATH::reciprocal, x -> 1 / x);
        function("sqrt", MATH::sqrt, Math::sqrt);
        function("rsqrt", MATH::rsqrt, x -> 1 / Math.sqrt(x));
        function("exp", MATH::exp, Math::exp);
        function("expm1", MATH::expm1, Math::expm1);
        function("log", MATH::log, Math::log);
        function("log1p", MATH::log1p, Math::log1p);
        function("sin", MATH::sin, Math::sin);
        function("cos", MATH::cos, Math::cos);
        function("tan", MATH::tan, Math::tan);
        function("asin", MATH::asin, Math::asin);
        function("acos", MATH::acos, Math::acos);
        function("atan", MATH::atan, Math::atan);
        function("sinh", MATH::sinh, Math::sinh);
        function("cosh", MATH::cosh, Math::cosh);
        function("tanh", MATH::tanh, Math::tanh);
        function("asinh", MATH::asinh, Definitions::asinh);
        function("acosh", MATH::acosh, Definitions::acosh);
        function("atanh", MATH::atanh, Definitions::atanh);
        function("erf", MATH::erf, x -> Math.abs(x) < 1e-9 ? x * (2 / Math.sqrt(Math.PI)) : Erf.erf(x));
        function("erfc", MATH::erfc, Erf::erfc);
        function("isNaN", INDArray::isNaN, x -> truth(Double.isNaN(x)));
        function("isInfinite", INDArray::isInfinite, x -> truth(Double.isInfinite(x)));
        function("isFinite", MATH::isFinite, x -> truth(Double.isFinite(x)));
        function("dup", INDArray::dup, x -> x);
        function("cast to BOOL", x -> x.castTo(DataType.BOOL), x -> truth(x != 0));
        for (double power : new double[] {-2, -1.5, -1, -0.5, 0, 0.5, 1, 2, 3, 4, 2.5}) {
            function("pow " + power, x -> Transforms.pow(x, power), x -> Math.pow(x, power));
        }
        return tests;
    }

    @TestFactory
    List<DynamicTest> activations() {
        activation("sigmoid", NN::sigmoid, SpecialValuesTest::sigmoid);
        activation("logSigmoid", NN::logSigmoid, x -> -softplus(-x));
        activation("softplus", NN::softplus, SpecialValuesTest::softplus);
        activation("softsign", NN::softsign, x -> Double.isInfinite(x) ? Math.signum(x) : x / (1 + Math.abs(x)));
        activation("relu", Transforms::relu, x -> Math.max(x, 0));
        activation("relu6", Transforms::relu6, x -> Math.min(Math.max(x, 0), 6));
        activation("thresholdedrelu", x -> NN.relu(x, 0.75), x -> x < 0.75 ? 0 : x);
        activation("leakyRelu", x -> NN.leakyRelu(x, 0.25), x -> x < 0 ? x / 4 : x);
        activation("elu", NN::elu, x -> x < 0 ? Math.expm1(x) : x);
        activation("selu", NN::selu, x -> 1.0507009873554805 * (x < 0 ? 1.6732632423543772 * Math.expm1(x) : x));
        activation("swish", NN::swish, x -> gated(x, sigmoid(x)));
        activation("mish", x -> Nd4j.exec(new Mish(x, x.ulike())), x -> gated(x, Math.tanh(softplus(x))));
        activation("gelu", NN::gelu, x -> gated(x, sigmoid(1.702 * x)));
        activation("preciseGelu", NN::preciseGelu,
                x -> gated(x, sigmoid(Math.sqrt(8 / Math.PI) * (x + Math.pow(0.044715 * x, 3)))));
        activation("hardTanh", NN::hardTanh, x -> Math.min(Math.max(x, -1), 1));
        activation("hardSigmoid", NN::hardSigmoid, x -> Math.min(Math.max(0.2 * x + 0.5, 0), 1));
        activation("rectifiedTanh", MATH::rectifiedTanh, x -> Math.max(Math.tanh(x), 0));
        activation("clipByValue", x -> MATH.clipByValue(x, -1, 2), x -> Math.min(Math.max(x, -1), 2));
        return tests;
    }

    private void binary(String name, boolean signedZeros, BinaryOperator<INDArray> op, DoubleBinaryOperator meaning) {
        each(name, type -> {
            double[] v = specials(type);
            INDArray x = Nd4j.tile(array(type, v).reshape(-1, 1), 1, v.length);
            double[] actual = reals(op.apply(x, x.transpose().dup('c')));
            assertEquals(List.of(), IntStream.range(0, actual.length)
                    .filter(k -> !agrees(type, meaning.applyAsDouble(v[k / v.length], v[k % v.length]), actual[k],
                            signedZeros))
                    .mapToObj(k -> v[k / v.length] + ", " + v[k % v.length] + " give " + actual[k])
                    .collect(Collectors.toList()));
        });
    }

    @TestFactory
    List<DynamicTest> pairs() {
        binary("add", true, INDArray::add, (x, y) -> x + y);
        binary("sub", true, INDArray::sub, (x, y) -> x - y);
        binary("mul", true, INDArray::mul, (x, y) -> x * y);
        binary("div", true, INDArray::div, (x, y) -> x / y);
        binary("rsub", true, INDArray::rsub, (x, y) -> y - x);
        binary("rdiv", true, INDArray::rdiv, (x, y) -> y / x);
        binary("fmod", true, INDArray::fmod, (x, y) -> x % y);
        binary("floormod", false, MATH::floorMod, (x, y) -> x % y != 0 && x % y < 0 != y < 0 ? x % y + y : x % y);
        binary("divide_no_nan", false, (x, y) -> run("divide_no_nan", x, y), (x, y) -> y == 0 ? 0 : x / y);
        binary("atan2", true, MATH::atan2, Math::atan2);
        // C's pow differs from Java's here.
        binary("pow", true, MATH::pow, (x, y) -> x == 1 || x == -1 && Double.isInfinite(y) ? 1 : Math.pow(x, y));
        binary("squaredDifference", true, MATH::squaredDifference, (x, y) -> (x - y) * (x - y));
        binary("max", false, Transforms::max, Math::max);
        binary("min", false, Transforms::min, Math::min);
        binary("mergeMax", false, (x, y) -> MATH.mergeMax(x, y), Math::max);
        binary("eq", true, INDArray::eq, (x, y) -> truth(x == y));
        binary("neq", true, INDArray::neq, (x, y) -> truth(x != y));
        binary("lt", true, INDArray::lt, (x, y) -> truth(x < y));
        binary("gt", true, INDArray::gt, (x, y) -> truth(x > y));
        binary("lte", true, Transforms::lessThanOrEqual, (x, y) -> truth(x <= y));
        binary("gte", true, Transforms::greaterThanOrEqual, (x, y) -> truth(x >= y));
        binary("where", true, (x, y) -> Nd4j.where(x.lt(y), x, y)[0], (x, y) -> x < y ? x : y);
        return tests;
    }

    /** Reduces each pair of values, lying along a row and then along a column. */
    private void reduction(String name, BiFunction<INDArray, Integer, INDArray> op, DoubleBinaryOperator meaning) {
        binary(name + " of rows", false, (x, y) -> op.apply(Nd4j.stack(2, x, y), 2), meaning);
        binary(name + " of columns", false, (x, y) -> op.apply(Nd4j.stack(0, x, y), 0), meaning);
    }

    /** The mean is a DOUBLE sum halved, so it overflows with that sum. */
    private static double deviation(double x, double y) {
        if (!Double.isFinite(x) || !Double.isFinite(y)) {
            return NaN;
        }
        return Double.isFinite(x + y) ? Math.abs(x / 2 - y / 2) : POSITIVE_INFINITY;
    }

    private static double logSumExp(double x, double y) {
        double greater = Math.max(x, y);
        return Double.isFinite(greater) ? greater + softplus(-Math.abs(x - y)) : greater;
    }

    @TestFactory
    List<DynamicTest> reductions() {
        reduction("sum", (x, axis) -> x.sum(axis), (x, y) -> x + y);
        reduction("mean", (x, axis) -> x.mean(axis), (x, y) -> (x + y) / 2);
        reduction("prod", (x, axis) -> x.prod(axis), (x, y) -> x * y);
        reduction("max", (x, axis) -> x.max(axis), Math::max);
        reduction("min", (x, axis) -> x.min(axis), Math::min);
        reduction("amax", (x, axis) -> x.amax(axis), (x, y) -> Math.max(Math.abs(x), Math.abs(y)));
        reduction("amin", (x, axis) -> x.amin(axis), (x, y) -> Math.min(Math.abs(x), Math.abs(y)));
        reduction("norm1", (x, axis) -> x.norm1(axis), (x, y) -> Math.abs(x) + Math.abs(y));
        reduction("norm2", (x, axis) -> x.norm2(axis),
                (x, y) -> Double.isNaN(x) || Double.isNaN(y) ? NaN : Math.hypot(x, y));
        reduction("std", (x, axis) -> x.std(false, axis), SpecialValuesTest::deviation);
        reduction("logSumExp", (x, axis) -> MATH.logSumExp(x, axis), SpecialValuesTest::logSumExp);
        reduction("argMax", (x, axis) -> x.argMax(axis), (x, y) -> truth(!Double.isNaN(x) && !(y <= x)));
        reduction("argMin", (x, axis) -> Nd4j.argMin(x, axis), (x, y) -> truth(!Double.isNaN(x) && !(y >= x)));
        reduction("countNonZero", (x, axis) -> MATH.countNonZero(x, axis), (x, y) -> truth(x != 0) + truth(y != 0));
        reduction("cumsum", (x, axis) -> x.cumsum(axis).slice(1, axis), (x, y) -> x + y);
        reduction("least by sort", (x, axis) -> Nd4j.sort(x, axis, true).slice(0, axis),
                (x, y) -> Double.compare(x, y) < 0 ? x : y);
        reduction("greatest by sort", (x, axis) -> Nd4j.sort(x, axis, false).slice(0, axis), Math::max);
        binary("topK", false, (x, y) -> NN.topK(Nd4j.stack(2, x, y), 1, true)[0], Math::max);
        binary("segmentMax", false, (x, y) -> run("segment_max", Nd4j.stack(0, x, y), Nd4j.createFromArray(0, 0)),
                Math::max);
        binary("scatterMin", false, (x, y) -> run("scatter_min", x, Nd4j.arange(x.rows()).castTo(DataType.INT32), y),
                Math::min);
        binary("maxpool2d", false, (x, y) -> pool("maxpool2d", x, y), Math::max);
        binary("product of a column and a row", false,
                (x, y) -> x.getColumn(0, true).mmul(y.getRow(0, true)), (x, y) -> x * y);
        binary("1 by 1 convolution", false, (x, y) -> run("conv2d", ints(1, 1, 1, 1, 0, 0, 1, 1, 0, 1),
                x.getColumn(0).dup().reshape(1, 1, -1, 1), y.getRow(0).dup().reshape(1, 1, 1, -1)), (x, y) -> x * y);
        binary("softmax", false, (x, y) -> Transforms.softmax(Nd4j.stack(2, x, y)).slice(0, 2),
                (x, y) -> Double.isFinite(Math.max(x, y)) ? sigmoid(x - y) : NaN);
        return tests;
    }

    private static INDArray pool(String name, INDArray x, INDArray y) {
        return run(name, ints(1, 2, 1, 1, 0, 0, 1, 1, 0, 0, 0), Nd4j.stack(2, x, y).reshape(1, x.rows(), -1, 2));
    }
}
