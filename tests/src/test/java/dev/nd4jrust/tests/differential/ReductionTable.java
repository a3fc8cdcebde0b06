package dev.nd4jrust.tests.differential;

import java.util.List;

/** The numbered ops that reduce axes. */
final class ReductionTable extends Table {
    private static final boolean KEEP_AXES = true;
    private static final boolean ALL_PAIRS = true;

    @Override
    void define() {
        sameType();
        floating();
        countsAndPredicates();
        indices();
        pairs();
        for (boolean biasCorrected : new boolean[] {false, true}) {
            op("summarystats.Variance", X, biasCorrected, AXES);
            op("summarystats.StandardDeviation", X, biasCorrected, AXES);
        }
    }

    private void sameType() {
        for (String name : List.of("Sum", "Max", "Min", "AMax", "AMin")) {
            op("reduce.same." + name, X, AXES).onIntegersToo();
        }
        // The sum has to fit in INT8.
        op("reduce.same.ASum", X, AXES).between(-0.5, 0.5).onIntegersToo();
        op("reduce.same.Sum", X, KEEP_AXES, AXES);
        op("reduce.same.Prod", X, AXES).between(0.75, 1.25).smallOnly().onIntegersToo();
    }

    private void floating() {
        for (String name : List.of("Mean", "AMean", "Norm1", "NormMax")) {
            op("reduce.floating." + name, X, AXES).onIntegersToo();
        }
        for (String name : List.of("Norm2", "SquaredNorm")) {
            op("reduce.floating." + name, X, AXES);
            // nd4j-native sums the squares in the input's type, and larger ones would overflow INT8.
            op("reduce.floating." + name, X, AXES).between(-0.25, 0.25).onlyOn(List.of()).onIntegersToo();
        }
        op("reduce.floating.Mean", X, KEEP_AXES, AXES);
        for (String name : List.of("Entropy", "LogEntropy", "ShannonEntropy")) {
            op("reduce.floating." + name, X, AXES).between(0.03, 0.9);
        }
        numbered("reduce_float NormFrobenius", ByNumber.reduceFloat(5));
        numbered("reduce_float NormP", ByNumber.reduceFloat(6, 3));
    }

    private void countsAndPredicates() {
        op("reduce.longer.CountNonZero", X, AXES).onIntegersToo().alsoOn(BOOL);
        op("reduce.longer.CountZero", X, AXES).onIntegersToo().alsoOn(BOOL);
        for (Match condition : Match.values()) {
            op("reduce.longer.MatchCondition", X, condition, AXES).withNonFinite();
        }
        op("reduce.bool.Any", X, AXES).between(0, 0.25).onIntegersToo().alsoOn(BOOL);
        op("reduce.bool.All", X, AXES).between(0, 1).onIntegersToo().alsoOn(BOOL);
        op("reduce.bool.IsNaN", X, AXES).withNonFinite();
        op("reduce.bool.IsInf", X, AXES).withNonFinite();
        numbered("reduce_bool IsFinite", ByNumber.reduceBool(2)).withNonFinite();
        numbered("reduce_bool IsInfOrNan", ByNumber.reduceBool(3)).withNonFinite();
        numbered("reduce_bool IsPositive", ByNumber.reduceBool(6)).between(-2, 0.5);
        numbered("reduce_bool IsNegative", ByNumber.reduceBool(7)).between(-0.5, 2);
    }

    private void indices() {
        for (Match condition : Match.values()) {
            op("indexaccum.FirstIndex", X, condition, AXES).withNonFinite();
            op("indexaccum.LastIndex", X, condition, AXES).withNonFinite();
        }
        numbered("index_reduce IndexMax", ByNumber.indexReduce(0)).onIntegersToo();
        numbered("index_reduce IndexMin", ByNumber.indexReduce(1)).onIntegersToo();
        numbered("index_reduce IndexAbsoluteMax", ByNumber.indexReduce(2)).onIntegersToo();
        numbered("index_reduce IndexAbsoluteMin", ByNumber.indexReduce(3)).onIntegersToo();
    }

    private void pairs() {
        for (String name : List.of("ManhattanDistance", "EuclideanDistance", "CosineSimilarity", "CosineDistance",
                "Dot", "HammingDistance")) {
            op("reduce3." + name, X, Y, AXES).nonZero();
            op("reduce3." + name, X, Y, ALL_PAIRS, AXES).nonZero().onAllPairs();
        }
        op("reduce3.JaccardDistance", X, Y, AXES).positive();
        op("reduce3.EqualsWithEps", X, Y, 0.6, AXES).positive();
    }
}
