package dev.nd4jrust.tests.numbers;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.ops.NDMath;
import org.nd4j.linalg.ops.transforms.Transforms;

/** The error bounds of docs/reliability.md, through the public API, on a sample of each type's bit patterns. */
final class RoundingTest {
    private static final NDMath MATH = new NDMath();
    private static final int SAMPLES = 20_000;

    private final List<DynamicTest> tests = new ArrayList<>();

    @TestFactory
    List<DynamicTest> eachFunctionKeepsItsBound() {
        bound("sqrt", 0.5, MATH::sqrt, StrictMath::sqrt);
        bound("rsqrt", 1.5, MATH::rsqrt, x -> 1 / StrictMath.sqrt(x));
        bound("exp", 1.5, MATH::exp, StrictMath::exp);
        bound("log", 1.5, MATH::log, StrictMath::log);
        bound("expm1", 2, MATH::expm1, StrictMath::expm1);
        bound("log1p", 2, MATH::log1p, StrictMath::log1p);
        bound("tanh", 3, MATH::tanh, StrictMath::tanh);
        bound("sigmoid", 3, Transforms::sigmoid, x -> Math.exp(Math.min(x, 0)) / (1 + Math.exp(-Math.abs(x))));
        bound("softplus", 3, Transforms::softPlus, x -> Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x))));
        bound("sin", 3, MATH::sin, StrictMath::sin);
        bound("cos", 3, MATH::cos, StrictMath::cos);
        bound("tan", 1, MATH::tan, StrictMath::tan);
        bound("asin", 1, MATH::asin, StrictMath::asin);
        bound("acos", 1, MATH::acos, StrictMath::acos);
        bound("atan", 1, MATH::atan, StrictMath::atan);
        bound("sinh", 1, MATH::sinh, StrictMath::sinh);
        bound("cosh", 1, MATH::cosh, StrictMath::cosh);
        bound("asinh", 1, MATH::asinh, Definitions::asinh);
        bound("acosh", 1, MATH::acosh, Definitions::acosh);
        bound("atanh", 1, MATH::atanh, Definitions::atanh);
        bound("atan2", 1, x -> MATH.atan2(x, x.ulike().assign(-3)), x -> StrictMath.atan2(x, -3));
        bound("a power of x", 1, x -> Transforms.pow(x, 1.25), x -> StrictMath.pow(x, 1.25));
        bound("a power by x", 1, x -> Transforms.pow(x.ulike().assign(1.5), x), x -> StrictMath.pow(1.5, x));
        return tests;
    }

    /** Half the values are spread over all exponents, and half over the range where the functions bend. */
    private static INDArray sample(DataType type) {
        Random random = new Random(1);
        DoubleStream everywhere = type == DataType.DOUBLE
                ? random.longs(SAMPLES).mapToDouble(Double::longBitsToDouble)
                : random.ints(SAMPLES).mapToDouble(Float::intBitsToFloat);
        DoubleStream usual = new Random(2).doubles(SAMPLES, -1, 1).map(x -> 750 * Math.pow(x, 7));
        return Calls.array(type, DoubleStream.concat(everywhere, usual).toArray());
    }

    private void bound(String name, double units, UnaryOperator<INDArray> op, DoubleUnaryOperator definition) {
        for (DataType type : Calls.FLOATS) {
            // In DOUBLE the definition is itself rounded. A half type rounds a FLOAT result once more.
            double allowed = Map.of(DataType.DOUBLE, units + 2, DataType.FLOAT, units).getOrDefault(type, 0.501);
            tests.add(dynamicTest(name + " " + type, () -> check(sample(type), allowed, op, definition)));
        }
    }

    private static void check(INDArray x, double allowed, UnaryOperator<INDArray> op, DoubleUnaryOperator definition) {
        DataType type = x.dataType();
        double[] values = Calls.reals(x);
        double[] actual = Calls.reals(op.apply(x));
        double[] exact = Arrays.stream(values).map(definition).toArray();
        double[] rounded = Calls.reals(Calls.array(type, exact));
        double epsilon = Calls.epsilon(type);
        double least = Calls.least(type);
        for (int k = 0; k < values.length; k++) {
            double unit = Math.max(Math.scalb(epsilon, Math.getExponent(rounded[k])), least);
            if (Double.compare(rounded[k], actual[k]) != 0 && !(Math.abs(actual[k] - exact[k]) <= allowed * unit)) {
                fail(values[k] + " gives " + actual[k] + ", not " + exact[k]);
            }
        }
    }
}
