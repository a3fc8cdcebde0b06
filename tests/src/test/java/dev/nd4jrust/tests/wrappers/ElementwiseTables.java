package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.BASE;
import static dev.nd4jrust.tests.wrappers.Namespace.BITWISE;
import static dev.nd4jrust.tests.wrappers.Namespace.MATH;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;

import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntBinaryOperator;
import org.apache.commons.math3.special.Erf;
import org.apache.commons.math3.util.FastMath;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** The wrappers that give one result for each element. */
final class ElementwiseTables extends Tables {
    private static final Values TIED = reals("0.3 1 2.6; -4 0.8 2");
    private static final Values BITS = ints("-7 12 1073741825");
    private static final Values SHIFTS = ints("1 5 3");
    private static final Values P = bools("1 1 0 0");
    private static final Values Q = bools("1 0 1 0");

    @Override
    void define() {
        functions();
        activations();
        arithmetic();
        comparisons();
        bits();
        clipping();
        calls("preciseGelu").forEach(Wrapper::wrongGradient);
        calls("leakyReluDerivative").forEach(call -> call.throwsIn(Form.LOADED, Form.GRADIENT, Form.AS_LOSS));
    }

    /** Defines a function of one array in a namespace, and in {@code Transforms} under the names given. */
    private void unary(Namespace namespace, String name, Values x, DoubleUnaryOperator function, String... statics) {
        call(namespace, name, x).gives(x.map(function));
        for (String other : statics) {
            call(TRANSFORMS, other, x).gives(x.map(function));
            copyingOrNot(other, x, function);
        }
    }

    private void shared(Namespace namespace, String name, Values x, DoubleUnaryOperator function) {
        unary(namespace, name, x, function, name);
    }

    private void copyingOrNot(String name, Values x, DoubleUnaryOperator function) {
        call(TRANSFORMS, name, x, true).gives(x.map(function));
        call(TRANSFORMS, name, x, false).overwriting().gives(x.map(function));
    }

    private void transform(String name, Values x, Object second, Values expected) {
        call(TRANSFORMS, name, x, second).gives(expected);
        call(TRANSFORMS, name, x, second, true).gives(expected);
        call(TRANSFORMS, name, x, second, false).overwriting().gives(expected);
    }

    private void functions() {
        shared(MATH, "abs", X, Math::abs);
        shared(MATH, "acos", POSITIVE, Math::acos);
        unary(MATH, "acosh", POSITIVE.map(x -> x + 1), FastMath::acosh);
        shared(MATH, "asin", POSITIVE, Math::asin);
        unary(MATH, "asinh", X, FastMath::asinh);
        shared(MATH, "atan", X, Math::atan);
        shared(MATH, "atanh", POSITIVE, FastMath::atanh);
        unary(MATH, "ceil", X, Math::ceil, "ceil", "ceiling");
        shared(MATH, "cos", X, Math::cos);
        shared(MATH, "cosh", X, Math::cosh);
        unary(MATH, "cube", X, x -> x * x * x);
        unary(MATH, "erf", X, Erf::erf);
        unary(MATH, "erfc", X, Erf::erfc);
        shared(MATH, "exp", X, Math::exp);
        unary(MATH, "expm1", X, Math::expm1);
        copyingOrNot("expm1", X, Math::expm1);
        shared(MATH, "floor", X, Math::floor);
        shared(BASE, "identity", X, x -> x);
        shared(MATH, "log", POSITIVE, Math::log);
        unary(MATH, "log1p", POSITIVE, Math::log1p);
        copyingOrNot("log1p", POSITIVE, Math::log1p);
        shared(MATH, "neg", X, x -> -x);
        unary(MATH, "reciprocal", X, x -> 1 / x);
        shared(MATH, "round", X, Math::rint);
        unary(MATH, "rsqrt", POSITIVE, x -> 1 / Math.sqrt(x));
        shared(MATH, "sign", X, Math::signum);
        shared(MATH, "sin", X, Math::sin);
        shared(MATH, "sinh", X, Math::sinh);
        shared(MATH, "sqrt", POSITIVE, Math::sqrt);
        unary(MATH, "square", X, x -> x * x);
        shared(MATH, "tan", X, Math::tan);
        shared(MATH, "tanh", X, Math::tanh);
        call(MATH, "log", POSITIVE, 10.0).gives(POSITIVE.map(Math::log10));
        transform("log", POSITIVE, 10.0, POSITIVE.map(Math::log10));
        call(BASE, "castTo", X, DataType.INT32).gives(X.as(DataType.INT32));
        copyingOrNot("timesOneMinus", X, x -> x * (1 - x));
        transform("stabilize", X, 2.0, X.map(x -> clip(x, -3.7929778 / 2, 3.7929778 / 2)));
    }

    private void activations() {
        Values wide = X.map(x -> 3 * x);
        shared(NN, "elu", X, x -> x < 0 ? Math.expm1(x) : x);
        unary(NN, "gelu", X, x -> x * sigmoid(1.702 * x));
        unary(NN, "hardSigmoid", X, x -> clip(0.2 * x + 0.5, 0, 1));
        copyingOrNot("hardSigmoid", X, x -> clip(0.2 * x + 0.5, 0, 1));
        shared(NN, "hardTanh", X, x -> clip(x, -1, 1));
        shared(NN, "hardTanhDerivative", X, x -> Math.abs(x) < 1 ? 1 : 0);
        unary(NN, "logSigmoid", X, x -> Math.log(sigmoid(x)));
        unary(NN, "preciseGelu", X,
                x -> x / 2 * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + Math.pow(0.044715 * x, 3)))));
        unary(NN, "selu", X, x -> 1.0507009873554805 * (x < 0 ? 1.6732632423543772 * Math.expm1(x) : x));
        shared(NN, "sigmoid", X, Tables::sigmoid);
        unary(NN, "softplus", X, x -> Math.log1p(Math.exp(x)), "softPlus");
        shared(NN, "softsign", X, x -> x / (1 + Math.abs(x)));
        shared(NN, "softsignDerivative", X, x -> Math.pow(1 + Math.abs(x), -2));
        unary(NN, "swish", X, x -> x * sigmoid(x));
        unary(NN, "tanh", X, Math::tanh);
        unary(MATH, "rectifiedTanh", X, x -> Math.max(0, Math.tanh(x)));
        unary(MATH, "rationalTanh", X, x -> {
            double y = Math.abs(2 * x / 3);
            return 1.7159 * Math.signum(x) * (1 - 1 / (1 + y + y * y + 1.41645 * Math.pow(y, 4)));
        });
        call(NN, "leakyRelu", X, 0.3).gives(X.map(x -> x < 0 ? 0.3 * x : x));
        call(NN, "leakyReluDerivative", X, 0.3).gives(X.map(x -> x < 0 ? 0.3 : 1));
        call(NN, "relu", X, 0.0).gives(X.map(x -> Math.max(x, 0)));
        call(NN, "relu", X, 0.5).gives(X.map(x -> x < 0.5 ? 0 : x));
        call(NN, "relu6", wide, 1.0).gives(wide.map(x -> clip(x, 1, 6)));
        call(MATH, "step", X, 0.5).gives(X.map(x -> x < 0.5 ? 0 : 1));
        Values slopes = reals("0.1 0.2 0.3");
        Values volume = noise(1, 2, 3, 4);
        call(NN, "prelu", volume, slopes, list(2))
                .gives(zip(volume, slopes.reshape(3, 1), (x, slope) -> x < 0 ? slope * x : x));
        call(NN, "cReLU", X).gives(reals("0.3 0 2.6 0 1.7 0; 0 0.8 1.4 3.2 0 0"));
        call(NN, "sigmoidDerivative", X, Y).gives(zip(X, Y, (x, dy) -> dy * sigmoid(x) * sigmoid(-x)));
        Map.<String, DoubleUnaryOperator>of(
                "relu", x -> Math.max(x, 0),
                "relu6", x -> clip(x, 0, 6),
                "leakyRelu", x -> x < 0 ? 0.01 * x : x,
                "step", x -> x < 0 ? 0 : 1,
                "sigmoidDerivative", x -> sigmoid(x) * sigmoid(-x)).forEach((name, function) -> {
                    call(TRANSFORMS, name, wide).gives(wide.map(function));
                    copyingOrNot(name, wide, function);
                });
        transform("leakyRelu", X, 0.3, X.map(x -> x < 0 ? 0.3 * x : x));
        transform("leakyReluDerivative", X, 0.3, X.map(x -> x < 0 ? 0.3 : 1));
        transform("eluDerivative", X, Y, zip(X, Y, (x, dy) -> x < 0 ? dy * Math.exp(x) : dy));
    }

    /** Defines a function of two arrays, of equal shapes and broadcast. */
    private void binary(Namespace namespace, String name, Values x, DoubleBinaryOperator function) {
        for (Values y : all(Y, reals("1.1 -0.7 0.6"))) {
            call(namespace, name, x, y).gives(zip(x, y, function));
        }
    }

    private void withScalar(String name, Values x, DoubleBinaryOperator function) {
        binary(MATH, name, x, function);
        call(MATH, name, x, 1.5).gives(zip(x, scalar(1.5), function));
    }

    private void arithmetic() {
        DoubleBinaryOperator floorMod = (x, y) -> x - y * Math.floor(x / y);
        withScalar("add", X, (x, y) -> x + y);
        withScalar("sub", X, (x, y) -> x - y);
        withScalar("rsub", X, (x, y) -> y - x);
        withScalar("mul", X, (x, y) -> x * y);
        withScalar("div", X, (x, y) -> x / y);
        withScalar("rdiv", X, (x, y) -> y / x);
        withScalar("pow", POSITIVE, Math::pow);
        withScalar("floorMod", X, floorMod);
        binary(MATH, "mod", X, floorMod);
        binary(MATH, "floorDiv", X, (x, y) -> Math.floor(x / y));
        binary(MATH, "atan2", X, Math::atan2);
        binary(MATH, "squaredDifference", X, (x, y) -> (x - y) * (x - y));
        for (Namespace namespace : List.of(BASE, MATH)) {
            binary(namespace, "max", X, Math::max);
            binary(namespace, "min", X, Math::min);
        }
        call(BASE, "scalarFloorMod", X, 1.5).gives(zip(X, scalar(1.5), floorMod));
        call(BASE, "scalarMax", X, 0.5).gives(X.map(x -> Math.max(x, 0.5)));
        call(BASE, "scalarMin", X, 0.5).gives(X.map(x -> Math.min(x, 0.5)));
        call(BASE, "scalarSet", X, 0.5).gives(X.map(x -> 0.5));
        call(BASE, "assign", X, Y).overwriting().gives(Y);
        call(MATH, "mergeAdd", (Object) all(X, Y, X)).gives(zip(X, Y, (x, y) -> 2 * x + y));
        call(MATH, "mergeAvg", (Object) all(X, Y)).gives(zip(X, Y, (x, y) -> (x + y) / 2));
        call(MATH, "mergeMax", (Object) all(X, Y)).gives(zip(X, Y, Math::max));
        call(MATH, "mergeMaxIndex", (Object) all(X, Y)).gives(ints("1 1 0; 1 0 0"));
        call(MATH, "mergeMaxIndex", all(X, Y), DataType.INT64).gives(longs("1 1 0; 1 0 0"));
        call(TRANSFORMS, "atan2", X, Y).gives(zip(Y, X, Math::atan2));
        transform("pow", POSITIVE, Y, zip(POSITIVE, Y, Math::pow));
        transform("pow", X, 3, X.map(x -> x * x * x));
        transform("max", X, Y, zip(X, Y, Math::max));
        transform("min", X, Y, zip(X, Y, Math::min));
        transform("max", X, 0.5, X.map(x -> Math.max(x, 0.5)));
        transform("min", X, 0.5, X.map(x -> Math.min(x, 0.5)));
    }

    private void comparisons() {
        Map.of("eq", "1 0 1; 0 1 0", "neq", "0 1 0; 1 0 1", "lt", "0 1 0; 0 0 1", "lte", "1 1 1; 0 1 1",
                "gt", "0 0 0; 1 0 0", "gte", "1 0 1; 1 1 0")
                .forEach((name, truths) -> call(BASE, name, X, TIED).gives(bools(truths)));
        Map.of("eq", "0 0 0; 0 1 0", "neq", "1 1 1; 1 0 1", "lt", "1 1 0; 1 0 0", "lte", "1 1 0; 1 1 0",
                "gt", "0 0 1; 0 0 1", "gte", "0 0 1; 0 1 1")
                .forEach((name, truths) -> call(BASE, name, X, 0.8).gives(bools(truths)));
        transform("lessThanOrEqual", X, TIED, bools("1 1 1; 0 1 1"));
        transform("greaterThanOrEqual", X, TIED, bools("1 0 1; 1 1 0"));
        Values special = reals("1 NaN Infinity -Infinity");
        call(MATH, "isFinite", special).gives(bools("1 0 0 0"));
        call(MATH, "isInfinite", special).gives(bools("0 0 1 1"));
        call(MATH, "isNaN", special).gives(bools("0 1 0 0"));
        for (Namespace namespace : List.of(MATH, TRANSFORMS)) {
            call(namespace, "and", P, Q).gives(bools("1 0 0 0"));
            call(namespace, "or", P, Q).gives(bools("1 1 1 0"));
            call(namespace, "xor", P, Q).gives(bools("0 1 1 0"));
        }
        call(TRANSFORMS, "not", P).gives(bools("0 0 1 1"));
        call(TRANSFORMS, "eps", reals("0 1")).gives(bools("1 0")).throwsIn(Form.EAGER);
        Condition small = Conditions.lessThan(0.5);
        call(BASE, "matchCondition", X, small).gives(bools("1 1 0; 1 0 0"));
        call(BASE, "replaceWhere", X, Y, small).gives(zip(X, Y, (x, y) -> x < 0.5 ? y : x));
        call(BASE, "replaceWhere", X, 7.0, small).gives(X.map(x -> x < 0.5 ? 7 : x));
        Values mask = bools("1 0 1; 0 0 1");
        Values chosen = reals("0.3 0.6 2.6; 1.5 -2.3 1.4");
        call(BASE, "where", X, Y, mask).gives(chosen);
        call(BASE, "whereNumpy", X, Y, mask.as(DataType.INT32)).gives(chosen).throwsInGraph();
        call(ND4J, "where", mask, X, Y).gives(chosen);
        call(BASE, "where", X, mask).gives(reals("0.3 2.6 1.4")).throwsInGraph();
        call(BASE, "where", mask).gives(longs("0 0; 0 2; 1 2"));
        call(ND4J, "where", mask, null, null).gives(longs("0 0 1"), longs("0 2 2"));
    }

    private void bitwise(IntBinaryOperator function, String inMath, String... names) {
        Values expected = zip(BITS, SHIFTS, (x, y) -> function.applyAsInt((int) x, (int) y)).as(DataType.INT32);
        for (String name : names) {
            call(BITWISE, name, BITS, SHIFTS).gives(expected);
        }
        if (inMath != null) {
            call(MATH, inMath, BITS, SHIFTS).gives(expected);
        }
    }

    private void bits() {
        bitwise((x, y) -> x & y, null, "and");
        bitwise((x, y) -> x | y, null, "or");
        bitwise((x, y) -> x ^ y, null, "xor");
        bitwise((x, y) -> x << y, "bitShift", "bitShift", "leftShift");
        bitwise((x, y) -> x >> y, "bitShiftRight", "bitShiftRight", "rightShift");
        bitwise(Integer::rotateLeft, "bitShiftRotl", "bitRotl", "leftShiftCyclic");
        bitwise(Integer::rotateRight, "bitShiftRotr", "bitRotr", "rightShiftCyclic");
        call(BITWISE, "bitsHammingDistance", ints("7 12"), ints("1 5")).gives(scalar(4));
    }

    private void clipping() {
        Values clipped = X.map(x -> clip(x, -1, 2));
        Values low = scalar(-1);
        Values high = scalar(2);
        call(BASE, "clipByValue", X, -1.0, 2.0).gives(clipped);
        call(MATH, "clipByValue", X, -1.0, 2.0).gives(clipped);
        call(BASE, "clipByValue", X, low, high).gives(clipped);
        Values norms = byRow(X, row -> Math.sqrt(dot(row, row))).reshape(2, 1);
        double norm = Math.sqrt(dot(X.reals(), X.reals()));
        call(BASE, "clipByNorm", X, 2.0).gives(X.map(x -> 2 * x / norm));
        call(BASE, "clipByNorm", X, high, ints("1")).gives(zip(X, norms, (x, size) -> 2 * x / size))
                .throwsInGraph();
        call(MATH, "clipByNorm", X, 2.0, list(1)).gives(zip(X, norms, (x, size) -> 2 * x / size));
        call(MATH, "clipByAvgNorm", X, 0.5, list(1)).gives(zip(X, norms, (x, size) -> 1.5 * x / size));
    }

    private static double clip(double x, double low, double high) {
        return Math.min(Math.max(x, low), high);
    }
}
