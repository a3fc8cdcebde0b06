package dev.nd4jrust.tests.differential;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;

/** The numbered ops of two operands: each function in its scalar, pairwise and broadcast forms. */
final class BinaryTable extends Table {
    private static final int ABSENT = -1;
    /** The second operand of the scalar forms: an integer, so that it suits every type. */
    private static final double SCALAR = 2;

    @Override
    void define() {
        scalarClasses();
        pairwiseClasses();
        broadcastClasses();
        arithmeticByNumber();
        divisionsByNumber();
        othersByNumber();
        comparisonsByNumber();
    }

    private void scalarClasses() {
        for (String name : List.of("Add", "Subtraction", "Multiplication", "Division", "ReverseSubtraction", "Max",
                "Min", "Set", "Remainder", "FMod")) {
            op("scalar.Scalar" + name, X, Y, Z, SCALAR).onIntegersToo();
        }
        op("scalar.ScalarReverseDivision", X, Y, Z, SCALAR).nonZero().onIntegersToo();
        op("scalar.comparison.ScalarSetValue", X, Y, Z, SCALAR).onIntegersToo();
        op("scalar.Pow", X, Z, 3.0).onIntegersToo();
        op("scalar.Pow", X, Z, -0.5).positive();
        op("scalar.PowDerivative", X, Z, 2.5).positive();
        op("scalar.LogX", X, Z, 3.0).positive();
        op("scalar.ReplaceNans", X, Z, 7.0).withNonFinite();
        op("transforms.gradient.LeakyReLUDerivative", X, Z, 0.25);
        op("scalar.LeakyReLU", X, Z, 0.25);
        for (String name : List.of("RectifiedLinear", "Relu6", "Step")) {
            op("scalar." + name, X, Z, 0.0).between(-8, 8).alsoOn(NumberedOp.SIGNED);
            op("scalar." + name, X, Z, 0.5).between(-8, 8);
        }
        for (String name : List.of("Equals", "NotEquals", "GreaterThan", "GreaterThanOrEqual", "LessThan",
                "LessThanOrEqual")) {
            op("scalar.comparison.Scalar" + name, X, Z, 1.0).givesBool().withNonFinite().onIntegersToo();
        }
        for (String name : List.of("Eps", "Or", "Xor", "Not")) {
            op("scalar.comparison.Scalar" + name, X, Z, 1.0).givesBool();
        }
    }

    private void pairwiseClasses() {
        for (String name : List.of("Max", "Min", "AMax", "AMin")) {
            op("transforms.same." + name, X, Y, Z).onIntegersToo();
        }
        op("transforms.pairwise.Set", X, Y, Z).onIntegersToo();
        op("transforms.pairwise.arithmetic.CopyOp", X, Y, Z).onIntegersToo();
        op("transforms.pairwise.arithmetic.PowPairwise", X, Y, Z).positive();
        op("transforms.pairwise.arithmetic.RemainderOp", X, Y, Z).nonZero().onIntegersToo();
        op("transforms.pairwise.arithmetic.FModOp", X, Y, Z).nonZero().onIntegersToo();
        op("transforms.pairwise.arithmetic.Axpy", X, Y, Z, 1.5);
        // These five classes carry a number that means another op, or none, to nd4j-native.
        op("transforms.pairwise.RelativeError", X, Y, Z).expect(BinaryTable::relativeError);
        op("transforms.pairwise.BinaryRelativeError", X, Y, Z, 0.4142)
                .expect((x, y) -> relativeError(x, y) > 0.4142 ? 1 : 0);
        op("transforms.pairwise.BinaryMinimalRelativeError", X, Y, Z, 0.4142, 0.3)
                .expect((x, y) -> relativeError(x, y) > 0.4142 && Math.abs(x - y) >= 0.3 ? 1 : 0);
        op("transforms.comparison.Eps", X, Y, Z).givesBool().expect((x, y) -> x == y ? 1 : 0);
        op("transforms.pairwise.bool.Not", X, Y, Z, 0.0).givesBool().expect((x, y) -> x == y ? 0 : 1);
        for (String name : List.of("And", "Or", "Xor")) {
            op("transforms.pairwise.bool." + name, X, Y, Z, 0.0).givesBool().onIntegersToo().alsoOn(BOOL);
        }
        // nd4j-native takes NaN for finite here, and for some conditions tests the wrong operand.
        for (Match condition : Match.values()) {
            op("transforms.comparison.CompareAndSet", X, Y, Z, condition).withNonFinite()
                    .expect((x, y) -> condition.holds(y) ? y : x);
            op("transforms.comparison.CompareAndReplace", X, Y, Z, condition).withNonFinite()
                    .expect((x, y) -> condition.holds(x) ? y : x);
        }
    }

    private static double relativeError(double x, double y) {
        return x == y ? 0 : Math.abs(x - y) / (Math.abs(x) + Math.abs(y));
    }

    private void broadcastClasses() {
        for (String name : List.of("AddOp", "SubOp", "MulOp", "RSubOp", "CopyOp", "Min", "Max", "AMin", "AMax")) {
            op("broadcast.Broadcast" + name, X, Y, Z, AXES).onIntegersToo();
        }
        for (String name : List.of("DivOp", "RDivOp")) {
            op("broadcast.Broadcast" + name, X, Y, Z, AXES).nonZero().onIntegersToo();
        }
        for (String name : List.of("EqualTo", "NotEqual", "GreaterThan", "GreaterThanOrEqual", "LessThan",
                "LessThanOrEqual")) {
            op("broadcast.bool.Broadcast" + name, X, Y, Z, AXES).givesBool().withNonFinite().onIntegersToo();
        }
    }

    private void arithmeticByNumber() {
        forms("Add", ABSENT, 0, ABSENT, NumberedOp::onIntegersToo);
        forms("Subtract", ABSENT, 6, ABSENT, NumberedOp::onIntegersToo);
        forms("ReverseSubtract", ABSENT, 5, ABSENT, NumberedOp::onIntegersToo);
        forms("Multiply", ABSENT, 3, ABSENT, NumberedOp::onIntegersToo);
        forms("Copy2", ABSENT, 9, ABSENT, NumberedOp::onIntegersToo);
        forms("SquaredSubtract", 22, 20, 17, NumberedOp::onIntegersToo);
        forms("SquaredReverseSubtract", 44, ABSENT, ABSENT, NumberedOp::onIntegersToo);
        forms("AMax", 24, ABSENT, ABSENT, NumberedOp::onIntegersToo);
        forms("AMin", 25, ABSENT, ABSENT, NumberedOp::onIntegersToo);
        forms("LogicalOr", 27, 27, 27, NumberedOp::onIntegersToo);
        forms("LogicalXor", 28, 28, 28, NumberedOp::onIntegersToo);
        forms("LogicalNot", 29, 29, 29, NumberedOp::onIntegersToo);
        forms("LogicalAnd", 30, 30, 30, NumberedOp::onIntegersToo);
    }

    private void divisionsByNumber() {
        Consumer<NumberedOp> divisors = op -> op.nonZero().onIntegersToo();
        forms("Divide", ABSENT, 2, ABSENT, divisors);
        forms("ReverseDivide", ABSENT, 11, ABSENT, divisors);
        forms("FloorMod", 21, 19, 18, divisors);
        forms("SafeDivide", 23, 22, 21, NumberedOp::onIntegersToo);
        forms("DivideNoNan", 46, 38, 31, NumberedOp::onIntegersToo);
        // nd4j-native truncates the first two on integers, and casts the others' operands to int.
        forms("FloorDiv", 20, 18, 19, divisors, (x, y) -> Math.floor(x / y));
        forms("Mod", 15, 23, 22, divisors, (x, y) -> x - y * Math.floor(x / y));
        forms("ReverseMod", 16, 21, 20, divisors, (x, y) -> y - x * Math.floor(y / x));
        forms("TruncateDiv", 19, 17, 23, divisors, (x, y) -> (long) (x / y));
        forms("TruncateMod", 43, 36, ABSENT, divisors, (x, y) -> x % y);
    }

    private void othersByNumber() {
        forms("Pow", ABSENT, ABSENT, 7, NumberedOp::positive);
        forms("ReversePow", 45, ABSENT, ABSENT, NumberedOp::positive);
        forms("PowDerivative", ABSENT, 31, 34, NumberedOp::positive);
        forms("IGamma", 47, 39, 32, NumberedOp::positive);
        forms("IGammac", 48, 40, 33, NumberedOp::positive);
        forms("LogPoissonLoss", ABSENT, 32, ABSENT, NumberedOp::positive);
        forms("LogPoissonLossFull", ABSENT, 33, ABSENT, NumberedOp::positive);
        forms("Atan2", 26, 16, 26, NumberedOp::nonZero);
        forms("ReplaceNans", ABSENT, 37, ABSENT, NumberedOp::withNonFinite);
        numbered("pairwise RelativeError", ByNumber.pairwise(24));
        numbered("pairwise BinaryRelativeError", ByNumber.pairwise(25, 0.4142));
        numbered("pairwise BinaryMinimumAbsoluteRelativeError", ByNumber.pairwise(26, 0.4142, 0.3));
        numbered("scalar ELU", ByNumber.scalar(7, 0.5));
        numbered("scalar ELUDerivative", ByNumber.scalar(8, 0.5));
        numbered("scalar CompareAndSet", ByNumber.scalar(33, SCALAR, 1, 0, 1e-5, 3));
        numbered("scalar SXELogitsSmoother", ByNumber.scalar(34, 0.25));
        numbered("scalar LstmClip", ByNumber.scalar(42, 1.5));
        numbered("scalar RELUDerivative", ByNumber.scalar(49, 0.5));
    }

    private void comparisonsByNumber() {
        String[] names = {"EqualTo", "GreaterThan", "LessThan", "Epsilon", "GreaterThanOrEqual", "MatchCondition",
            "NotEqualTo", "And", "Or", "Xor", "Not", "LessThanOrEqual"};
        for (int number : new int[] {0, 1, 2, 4, 6, 11}) {
            numbered("pairwise_bool " + names[number], ByNumber.pairwiseBool(number)).givesBool().onIntegersToo();
        }
        for (int number : new int[] {3, 7, 8, 9, 10}) {
            numbered("broadcast_bool " + names[number], ByNumber.broadcastBool(number)).givesBool();
        }
        numbered("pairwise_bool Epsilon", ByNumber.pairwiseBool(3)).givesBool();
        numbered("scalar_bool And", ByNumber.scalarBool(7, 1)).givesBool();
        numbered("pairwise_bool MatchCondition", ByNumber.pairwiseBool(5, 0, 1e-5, 3)).givesBool();
        numbered("scalar_bool MatchCondition", ByNumber.scalarBool(5, 1, 0, 1e-5, 3)).givesBool();
    }

    private void forms(String name, int scalar, int pairwise, int broadcast, Consumer<NumberedOp> settings) {
        forms(name, scalar, pairwise, broadcast, settings, null);
    }

    /** Adds a function under its number in each family. With a formula, nd4j-native is not asked. */
    private void forms(String name, int scalar, int pairwise, int broadcast, Consumer<NumberedOp> settings,
            DoubleBinaryOperator formula) {
        if (scalar != ABSENT) {
            DoubleBinaryOperator bound = formula == null ? null : (x, y) -> formula.applyAsDouble(x, SCALAR);
            settings.accept(numbered("scalar " + name, ByNumber.scalar(scalar, SCALAR)).expect(bound));
        }
        if (pairwise != ABSENT) {
            settings.accept(numbered("pairwise " + name, ByNumber.pairwise(pairwise)).expect(formula));
        }
        if (broadcast != ABSENT) {
            settings.accept(numbered("broadcast " + name, ByNumber.broadcast(broadcast)).expect(formula));
        }
    }
}
