package dev.nd4jrust.tests.differential;

import static dev.nd4jrust.tests.differential.OpBuilder.Slot.X;
import static dev.nd4jrust.tests.differential.OpBuilder.Slot.Y;
import static dev.nd4jrust.tests.differential.OpBuilder.Slot.Z;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** The numbered random ops. They take an x between 0 and 1, and a y that is 1 greater. */
final class RandomTable {
    private final Map<String, OpBuilder> ops = new LinkedHashMap<>();

    Map<String, OpBuilder> ops() {
        add("UniformDistribution", Z, -1.0, 3.0);
        add("GaussianDistribution", Z, 1.0, 2.0);
        add("GaussianDistribution", Z, X, 2.0);
        add("LogNormalDistribution", Z, 0.5, 0.25);
        add("LogNormalDistribution", Z, X, 0.25);
        add("TruncatedNormalDistribution", Z, 1.0, 2.0);
        add("BernoulliDistribution", Z, 0.25);
        add("BernoulliDistribution", Z, X);
        add("BinomialDistribution", Z, 5, 0.25);
        add("BinomialDistributionEx", Z, 5L, 0.25);
        add("BinomialDistributionEx", Z, 5L, X);
        add("DropOut", X, Z, 0.75);
        add("DropOutInverted", X, Z, 0.75);
        add("AlphaDropOut", X, Z, 0.75, 1.5, -1.75, 0.25);
        add("ProbablisticMerge", X, Y, Z, 0.25);
        add("Linspace", Z, -1.0, 3.0);
        ops.put("ExponentialDistribution", ByNumber.random(13, 1.5));
        ops.put("ExponentialDistributionInv", ByNumber.random(14, 1.5));
        // Below a count of 1, nd4j-native gives the probability 1 in place of 0.
        ops.put("PoissonDistribution", (x, y, z, axes) -> ByNumber.randomOfX(15, 2.5).build(y.mul(3), y, z, axes));
        ops.put("GammaDistribution", ByNumber.randomOfX(16, 2.5, 1.5));
        return ops;
    }

    private void add(String className, Object... arguments) {
        ops.put(className + Arrays.toString(arguments), OpBuilder.constructor("random.impl." + className, arguments));
    }
}
