package dev.nd4jrust.tests.differential;

import java.util.List;

/** The numbered ops of one operand. */
final class TransformTable extends Table {
    /** The bound that Stabilize keeps k times its input within. */
    private static final double CUTOFF = 3.79297773665;

    @Override
    void define() {
        strict();
        same();
        predicates();
        op("transforms.any.Assign", X, Z).onIntegersToo().alsoOn(BOOL).withNonFinite();
        op("transforms.floating.Sqrt", X, Z).between(0, 2);
        op("transforms.floating.RSqrt", X, Z).positive();
    }

    private void strict() {
        for (String name : List.of("Cos", "Sin", "Tan", "ATan", "Sinh", "Cosh", "Tanh", "ASinh", "Exp", "Expm1", "Erf",
                "Erfc", "Rint", "Sigmoid", "LogSigmoid", "HardSigmoid", "SoftPlus", "SoftSign", "HardTanh",
                "RationalTanh", "RectifiedTanh", "SELU", "Swish", "Mish", "GELU", "PreciseGELU", "TanhDerivative",
                "SigmoidDerivative", "SwishDerivative", "MishDerivative", "GELUDerivative", "PreciseGELUDerivative")) {
            op("transforms.strict." + name, X, Z);
        }
        for (String name : List.of("HardTanh", "SoftSign", "SELU", "HardSigmoid", "RationalTanh", "RectifiedTanh",
                "Cube")) {
            op("transforms.gradient." + name + "Derivative", X, Z);
        }
        op("transforms.strict.TanDerivative", X, Z).between(-1.5, 1.5);
        op("transforms.strict.Log", X, Z).positive();
        op("transforms.strict.Log1p", X, Z).between(-0.75, 2);
        op("transforms.strict.ACos", X, Z).between(-1, 1);
        op("transforms.strict.ASin", X, Z).between(-1, 1);
        op("transforms.strict.ATanh", X, Z).between(-0.97, 0.97);
        op("transforms.strict.ACosh", X, Z).between(1, 4);
        // The class does not pass k on, and nd4j-native reads it through a null pointer.
        op("transforms.strict.Stabilize", X, Z, 4.0).expect((x, y) -> Math.max(-CUTOFF, Math.min(CUTOFF, 4 * x)) / 4);
        numbered("transform_strict Stabilize", ByNumber.transformStrict(19, 4));
        op("transforms.strict.SetRange", X, Z, -0.5, 1.0);
        numbered("transform_strict ScaledTanh", ByNumber.transformStrict(2, 1.5, 0.5));
        numbered("transform_strict Affine", ByNumber.transformStrict(3, 1.5, 0.5));
        numbered("transform_strict ACoshDerivative", ByNumber.transformStrict(14)).between(1.25, 4);
        numbered("transform_strict ASinhDerivative", ByNumber.transformStrict(15));
        numbered("transform_strict SinhDerivative", ByNumber.transformStrict(16));
        numbered("transform_strict LogSigmoidDerivative", ByNumber.transformStrict(17));
        numbered("transform_strict SpecialDerivative", ByNumber.transformStrict(18));
        numbered("transform_strict StabilizeFP16", ByNumber.transformStrict(20));
    }

    private void same() {
        for (String name : List.of("Abs", "Sign", "Negative", "Round", "Ceil", "Floor", "Square", "Cube", "OneMinus",
                "TimesOneMinus")) {
            op("transforms.same." + name, X, Z).onIntegersToo();
        }
        op("transforms.same.Reciprocal", X, Z).nonZero();
        // nd4j-native gets FINITE and NOT_FINITE wrong here.
        for (Match condition : Match.values()) {
            op("transforms.comparison.CompareAndSet", X, Z, 7.0, condition).withNonFinite()
                    .expect((x, y) -> condition.holds(x) ? 7 : x);
        }
        numbered("transform_same Ones", ByNumber.transformSame(2)).onIntegersToo();
        numbered("transform_same Identity", ByNumber.transformSame(15)).onIntegersToo();
        numbered("transform_same ClipByValue", ByNumber.transformSame(19, -1, 1)).alsoOn(NumberedOp.SIGNED);
        numbered("transform_same Copy", ByNumber.transformSame(21)).onIntegersToo();
    }

    private void predicates() {
        for (String name : List.of("IsInf", "IsNaN", "IsFinite")) {
            op("transforms.bool." + name, X, Z).givesBool().withNonFinite().onIntegersToo();
        }
        op("transforms.bool.BooleanNot", X, Z).givesBool().onlyOn(BOOL);
        for (Match condition : Match.values()) {
            op("transforms.bool.MatchConditionTransform", X, Z, condition).givesBool().withNonFinite()
                    .alsoOn(NumberedOp.SIGNED);
        }
        numbered("transform_bool IsInfOrNan", ByNumber.transformBool(4)).givesBool().withNonFinite();
        numbered("transform_bool IsPositive", ByNumber.transformBool(6)).givesBool().onIntegersToo();
        numbered("transform_bool IsNegative", ByNumber.transformBool(8)).givesBool().onIntegersToo();
    }
}
