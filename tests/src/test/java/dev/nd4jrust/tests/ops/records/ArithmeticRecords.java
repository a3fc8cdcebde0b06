package dev.nd4jrust.tests.ops.records;

import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.OpRecord;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.nd4j.linalg.api.buffer.DataType;

/** Arithmetic on two arrays, and its gradients. */
final class ArithmeticRecords extends Records {
    private static final long BEYOND_DOUBLE = (1L << 53) + 1;

    @Override
    protected void define() {
        smooth();
        rounding();
        integerArithmetic();
        merges();
    }

    private OpRecord pair(String name, Input x, Input y) {
        return op(name).in(x, y).broadcastable();
    }

    private void smooth() {
        for (String name : List.of("add", "subtract", "reversesubtract", "multiply", "assign")) {
            pair(name, reals(grow(3), 5), reals(grow(3), 5)).backward(name + "_bp");
        }
        for (String name : List.of("squaredsubtract", "maximum", "minimum")) {
            pair(name, reals(grow(3), 5), reals(grow(3), 5)).backward(name + "_bp");
        }
        for (String name : List.of("divide", "realdiv", "reversedivide", "Pow")) {
            pair(name, positive(grow(3), 5), positive(grow(3), 5)).backward(name + "_bp");
        }
        for (String name : List.of("divide", "reversedivide", "squaredsubtract", "maximum", "minimum", "Pow")) {
            op(name).in(positive(grow(3), 5), scalar(1.25)).backward(name + "_bp").expectFiniteDifferences();
        }
        for (double exponent : new double[] {-2, -1.5, -1, -0.5, 0, 0.5, 1, 2, 3, 4}) {
            op("Pow").in(positive(7), scalar(exponent)).expectEach(Math::pow);
        }
        op("add").in(reals(2, 1, 3), reals(4, 1)).backward("add_bp");
        op("multiply").in(reals(2, 1, 3), reals(4, 1)).backward("multiply_bp");
        op("add").in(reals(2, 3), reals(2)).refused("[2, 3]");
        pair("tf_atan2", reals(grow(3), 5), reals(grow(3), 5)).expectEach(Math::atan2);
        pair("divide_no_nan", reals(grow(3), 5), mask(grow(3), 5)).expectEach((x, y) -> y == 0 ? 0 : x / y);
        op("axpy").in(reals(grow(3), 5), reals(grow(3), 5)).reals(0.5).expectEach((x, y) -> 0.5 * x + y);
        op("axpy").in(reals(5), reals(5), scalar(3)).expectEach((x, y) -> 3 * x + y);
    }

    private void rounding() {
        DoubleBinaryOperator modulo = (x, y) -> x - y * Math.floor(x / y);
        pair("floordiv", dividends(), divisors()).expectEach((x, y) -> Math.floor(x / y)).backward("floordiv_bp");
        pair("truncatediv", dividends(), divisors()).expectEach((x, y) -> (long) (x / y));
        pair("mod", dividends(), divisors()).expectEach(modulo).backward("mod_bp").expectFiniteDifferences();
        pair("floormod", dividends(), divisors()).expectEach(modulo).backward("floormod_bp").expectFiniteDifferences();
        pair("reversemod", divisors(), dividends()).expectEach((x, y) -> modulo.applyAsDouble(y, x))
                .backward("reversemod_bp").expectFiniteDifferences();
    }

    /** Odd sixteenths, which every float type holds and no divisor divides, so that no quotient is near a step. */
    private static Input dividends() {
        return reals(grow(3), 5).then(values -> values.map(x -> (2 * Math.floor(8 * x) + 1) / 16));
    }

    private static Input divisors() {
        return reals(grow(3), 5).then(values -> values.map(x -> Math.signum(x) * Math.ceil(4 * Math.abs(x)) / 4));
    }

    private void integerArithmetic() {
        Input negative = integers(grow(7)).between(-5, -1);
        op("divide").in(integers(grow(7)), negative).expectEach((x, y) -> (long) (x / y));
        op("floordiv").in(integers(grow(7)), negative).expectEach((x, y) -> Math.floor(x / y));
        op("mod").in(integers(grow(7)), negative).expectEach((x, y) -> Math.floorMod((long) x, (long) y));
        op("divide_no_nan").in(intsOf(7, 8), intsOf(0, 2)).expect(intsOf(0, 4));
        op("divide").in(intsOf(7, 8), intsOf(0, 2)).refused("division by zero");
        op("divide").in(reals(2), bools(2)).refused("BOOL");
        op("add").in(longsOf(BEYOND_DOUBLE), longsOf(2)).expect(longsOf(BEYOND_DOUBLE + 2));
        op("truncatediv").in(longsOf(3 * BEYOND_DOUBLE), longsOf(3)).expect(longsOf(BEYOND_DOUBLE));
        op("Pow").in(longsOf(3), longsOf(39)).expect(longsOf(4_052_555_153_018_976_267L));
        op("multiply").in(integers(5), reals(5).as(DataType.FLOAT)).floatTypes(DataType.FLOAT);
    }

    private void merges() {
        Input x = reals(grow(3), 5);
        op("mergeadd").in(x, x, x).backward("mergeadd_bp");
        op("mergeavg").in(x, x, x).expect(in -> Values.tabulate(in.get(0).type(), in.get(0).shape(), index ->
                in.stream().mapToDouble(values -> values.at(index)).average().orElseThrow())).backward("mergeavg_bp");
        op("mergemax").in(x, x, x).backward("mergemax_bp");
        op("mergemaxindex").in(x, x, x);
        op("mergemaxindex").in(integers(9), integers(9)).ints(DataType.INT64.toInt());
        op("mergeadd").in(reals(2, 3), reals(3)).refused("[3]");
    }
}
