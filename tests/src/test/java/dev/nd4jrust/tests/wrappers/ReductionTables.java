package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.BASE;
import static dev.nd4jrust.tests.wrappers.Namespace.MATH;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** The wrappers that reduce or accumulate along axes. */
final class ReductionTables extends Tables {
    private static final Values AXIS = ints("1");

    @Override
    void define() {
        statistics();
        spreads();
        positions();
        distances();
        scans();
        segments();
        limits();
    }

    private void limits() {
        Stream.concat(calls("norm2"), calls("reduceAMax")).filter(call -> List.of(call.arguments).contains(AXIS))
                .forEach(call -> call.throwsIn(Form.EAGER));
        calls("variance").filter(call -> call.arguments[1].equals(false))
                .forEach(call -> call.wrongGradient().wrongIn(Form.LOADED));
        calls("moments").filter(call -> call.arguments[1] == AXIS).forEach(Wrapper::throwsInGraph);
        Stream.concat(calls("iamax"), calls("iamin")).forEach(call -> call.wrongIn(Form.GRAPH, Form.LOADED));
        calls("unsortedSegmentSqrtN").filter(call -> call.arguments[2] instanceof Values)
                .forEach(Wrapper::throwsInGraph);
        calls("confusionMatrix").filter(call -> call.arguments[2] instanceof Values).forEach(Wrapper::throwsInGraph);
    }

    /** Defines the overloads that take a list of axes, after any {@code flags}, with and without keepDims. */
    private void alongAxes(Namespace namespace, String name, Values x, ToDoubleFunction<double[]> f, Object... flags) {
        Values rows = byRow(x, f);
        Object[] first = ArrayUtils.insert(0, flags, (Object) x);
        call(namespace, name, ArrayUtils.addAll(first, (Object) list(1))).gives(rows);
        call(namespace, name, ArrayUtils.addAll(first, (Object) list())).gives(scalar(f.applyAsDouble(x.reals())));
        call(namespace, name, ArrayUtils.addAll(first, true, list(1))).gives(rows.reshape(x.size(0), 1));
    }

    /** Also defines the overloads that take the axes as an array. */
    private void alongAnyAxes(Namespace namespace, String name, Values x, ToDoubleFunction<double[]> f) {
        alongAxes(namespace, name, x, f);
        call(namespace, name, x, AXIS).gives(byRow(x, f));
        call(namespace, name, x, AXIS, true).gives(byRow(x, f).reshape(x.size(0), 1));
    }

    /** Defines a statistic in the classes that name it, and in {@code Nd4j}. */
    private void statistic(String inBase, String inMath, ToDoubleFunction<double[]> f) {
        if (Set.of("mean", "prod").contains(inBase)) {
            alongAnyAxes(BASE, inBase, X, f);
        } else {
            alongAxes(BASE, inBase, X, f);
        }
        alongAnyAxes(MATH, inMath, X, f);
        if (!inBase.equals("squaredNorm")) {
            inNd4j(inBase, f);
        }
    }

    private void inNd4j(String name, ToDoubleFunction<double[]> f) {
        call(ND4J, name, X).gives(scalar(f.applyAsDouble(X.reals())));
        call(ND4J, name, X, 1).gives(byRow(X, f));
    }

    private static DoubleStream magnitudes(double[] x) {
        return Arrays.stream(x).map(Math::abs);
    }

    private static double entropy(double[] x) {
        return Arrays.stream(x).map(p -> -p * Math.log(p)).sum();
    }

    private static double variance(double[] x, int correction) {
        return (dot(x, x) - sum(x) * sum(x) / x.length) / (x.length - correction);
    }

    private void statistics() {
        statistic("sum", "sum", Tables::sum);
        statistic("mean", "mean", x -> sum(x) / x.length);
        statistic("prod", "prod", x -> Arrays.stream(x).reduce(1, (a, b) -> a * b));
        statistic("max", "reduceMax", x -> Arrays.stream(x).max().orElseThrow());
        statistic("min", "reduceMin", x -> Arrays.stream(x).min().orElseThrow());
        statistic("norm1", "norm1", x -> magnitudes(x).sum());
        statistic("norm2", "norm2", x -> Math.sqrt(dot(x, x)));
        statistic("normmax", "normMax", x -> magnitudes(x).max().orElseThrow());
        statistic("squaredNorm", "squaredNorm", x -> dot(x, x));
        alongAxes(MATH, "asum", X, x -> magnitudes(x).sum());
        alongAnyAxes(MATH, "reduceAMax", X, x -> magnitudes(x).max().orElseThrow());
        alongAnyAxes(MATH, "reduceAmin", X, x -> magnitudes(x).min().orElseThrow());
        alongAnyAxes(MATH, "reduceAmean", X, x -> magnitudes(x).sum() / x.length);
        alongAxes(MATH, "entropy", POSITIVE, ReductionTables::entropy);
        alongAxes(MATH, "logEntropy", POSITIVE, x -> Math.log(entropy(x)));
        alongAnyAxes(MATH, "shannonEntropy", POSITIVE, x -> entropy(x) / Math.log(2));
        ToDoubleFunction<double[]> logSumExp = x -> Math.log(Arrays.stream(x).map(Math::exp).sum());
        call(MATH, "logSumExp", X, list(1)).gives(byRow(X, logSumExp));
        call(MATH, "logSumExp", X, list()).gives(scalar(logSumExp.applyAsDouble(X.reals())));

        Values sparse = reals("0 2 0; 3 0 4");
        alongAxes(MATH, "countZero", sparse, x -> magnitudes(x).filter(size -> size == 0).count());
        alongAxes(MATH, "countNonZero", sparse, x -> magnitudes(x).filter(size -> size > 0).count());
        call(MATH, "zeroFraction", sparse).withoutGradient().gives(scalar(0.5));
        Condition small = Conditions.lessThan(0.5);
        alongAxes(BASE, "matchConditionCount", X, x -> Arrays.stream(x).filter(value -> value < 0.5).count(), small);
        call(BASE, "matchConditionCount", X, small).gives(scalar(3));
        call(BASE, "all", bools("1 1; 0 1"), list(1)).gives(bools("1 0"));
        call(BASE, "any", bools("0 0; 0 1"), list(1)).gives(bools("0 1"));
        call(MATH, "isNonDecreasing", reals("1 1 2")).gives(scalar(1));
        call(MATH, "isStrictlyIncreasing", reals("1 1 2")).gives(scalar(0));
        call(BASE, "isNumericTensor", X).gives(scalar(1));
    }

    private void spreads() {
        for (int correction : list(0, 1)) {
            alongAxes(BASE, "variance", X, x -> variance(x, correction), correction == 1);
            alongAxes(BASE, "standardDeviation", X, x -> Math.sqrt(variance(x, correction)), correction == 1);
        }
        inNd4j("var", x -> variance(x, 1));
        inNd4j("std", x -> Math.sqrt(variance(x, 1)));
        Values means = byRow(X, x -> sum(x) / x.length);
        Values variances = byRow(X, x -> variance(x, 0));
        for (Object axes : List.of(list(1), AXIS)) {
            call(MATH, "moments", X, axes, false).gives(means, variances);
            call(MATH, "moments", X, axes, true).gives(means.reshape(2, 1), variances.reshape(2, 1));
        }
        call(MATH, "normalizeMoments", scalar(3), byRow(X, Tables::sum), byRow(X, x -> dot(x, x)), 2.0)
                .gives(means.map(mean -> mean + 2), variances);
        Values standard = zip(zip(X, means.reshape(2, 1), (x, mean) -> x - mean), variances.reshape(2, 1),
                (deviation, variance) -> deviation / Math.sqrt(variance));
        call(MATH, "standardize", X, list(1)).gives(standard);
        Values gain = reals("2 -1 0.5");
        Values scaled = zip(standard, gain, (x, factor) -> x * factor);
        call(NN, "layerNorm", X, gain, true, list(1)).gives(scaled);
        call(NN, "layerNorm", X, gain, reals("1 1 1"), false, list(1)).gives(scaled.map(x -> x + 1));
        call(TRANSFORMS, "normalizeZeroMeanAndUnitVariance", reals("100; 300; 500")).overwriting()
                .gives(reals("-1; 0; 1"));
        call(TRANSFORMS, "unitVec", reals("3 -4")).overwriting().gives(reals("0.6 -0.8"));
    }

    private void position(Namespace namespace, String name, String rows, double overall, Object... flags) {
        Object[] first = ArrayUtils.insert(0, flags, (Object) X);
        call(namespace, name, ArrayUtils.addAll(first, (Object) list(1))).gives(reals(rows));
        call(namespace, name, ArrayUtils.addAll(first, (Object) list(0, 1))).gives(scalar(overall));
        call(namespace, name, ArrayUtils.addAll(first, true, list(1))).gives(reals(rows).reshape(2, 1));
    }

    private void positions() {
        position(BASE, "argmax", "2 2", 2);
        position(BASE, "argmin", "1 0", 3);
        position(MATH, "iamax", "2 0", 3);
        position(MATH, "iamin", "0 1", 0);
        position(MATH, "firstIndex", "2 1", 2, Conditions.greaterThan(0.5));
        position(MATH, "lastIndex", "1 0", 3, Conditions.lessThan(0.5));
        call(ND4J, "argMax", X, list(0)).gives(longs("0 1 0"));
        call(ND4J, "argMin", X, list(0)).gives(longs("1 0 1"));
        Values marks = reals("0 0 1; 0 0 0");
        call(MATH, "isMax", X).gives(marks);
        call(TRANSFORMS, "isMax", X).overwriting().gives(marks);
        call(TRANSFORMS, "isMax", X, Y).overwriting().gives(marks);
        call(TRANSFORMS, "isMax", X, DataType.BOOL).gives(marks.as(DataType.BOOL));
        call(NN, "topK", X, 2.0, true).gives(reals("2.6 0.3; 1.4 0.8"), reals("2 0; 2 1"));
        call(ND4J, "sort", X, false).overwriting().gives(reals("2.6 1.4 0.8; 0.3 -1.7 -3.2"));
        call(ND4J, "sort", X, 1, true).overwriting().gives(reals("-1.7 0.3 2.6; -3.2 0.8 1.4"));
        call(ND4J, "sortWithIndices", X, 1, true).overwriting()
                .gives(reals("1 0 2; 0 1 2"), reals("-1.7 0.3 2.6; -3.2 0.8 1.4"));
        call(ND4J, "sortRows", X, 0, true).gives(reals("-3.2 0.8 1.4; 0.3 -1.7 2.6"));
        call(ND4J, "sortColumns", X, 0, false).gives(reals("2.6 0.3 -1.7; 1.4 -3.2 0.8"));
    }

    private void distance(String name, String whole, String pairs, Values x, Values y,
            ToDoubleBiFunction<double[], double[]> f) {
        Values rows = tabulate(index -> f.applyAsDouble(row(x, index[0]), row(y, index[0])), 2);
        Values everyPair = tabulate(index -> f.applyAsDouble(row(x, index[0]), row(y, index[1])), 2, 2);
        Values overall = scalar(f.applyAsDouble(x.reals(), y.reals()));
        call(MATH, name, x, y, list(1)).gives(rows);
        call(MATH, name, x, y, list()).gives(overall);
        call(MATH, name, x, y, true, false, list(1)).gives(rows.reshape(2, 1));
        call(MATH, name, x, y, false, true, list(1)).gives(everyPair).throwsIn(Form.GRADIENT, Form.AS_LOSS);
        call(TRANSFORMS, whole, x, y).gives(overall);
        if (pairs != null) {
            call(TRANSFORMS, pairs, x, y, list(1)).gives(everyPair);
        }
    }

    private static double total(double[] x, double[] y, DoubleBinaryOperator term) {
        return IntStream.range(0, x.length).mapToDouble(k -> term.applyAsDouble(x[k], y[k])).sum();
    }

    private void distances() {
        ToDoubleBiFunction<double[], double[]> cosine = (x, y) -> dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
        distance("cosineSimilarity", "cosineSim", "allCosineSimilarities", X, Y, cosine);
        distance("cosineDistance", "cosineDistance", "allCosineDistances", X, Y,
                (x, y) -> 1 - cosine.applyAsDouble(x, y));
        distance("euclideanDistance", "euclideanDistance", "allEuclideanDistances", X, Y,
                (x, y) -> Math.sqrt(total(x, y, (a, b) -> (a - b) * (a - b))));
        distance("manhattanDistance", "manhattanDistance", "allManhattanDistances", X, Y,
                (x, y) -> total(x, y, (a, b) -> Math.abs(a - b)));
        distance("jaccardDistance", "jaccardDistance", null, POSITIVE, Y.map(Math::abs),
                (x, y) -> 1 - total(x, y, Math::min) / total(x, y, Math::max));
        // The Javadoc says a count, but nd4j-api's own tests, and users, expect the fraction.
        distance("hammingDistance", "hammingDistance", null, reals("1 0 1; 0 0 1").as(DataType.FLOAT),
                reals("1 1 0; 0 1 1").as(DataType.FLOAT), (x, y) -> total(x, y, (a, b) -> a == b ? 0 : 1) / x.length);
        calls("hammingDistance").forEach(Wrapper::withoutGradient);
        call(BASE, "dot", X, Y, list(1)).gives(byRow(zip(X, Y, (x, y) -> x * y), Tables::sum));
        call(TRANSFORMS, "dot", X, Y).gives(scalar(dot(X.reals(), Y.reals())));
    }

    private void scans() {
        Values x = reals("1 2 3; 4 5 6");
        call(BASE, "cumsum", x, list(1)).gives(reals("1 3 6; 4 9 15"));
        call(BASE, "cumsum", x, true, true, list(1)).gives(reals("5 3 0; 11 6 0"));
        call(BASE, "cumprod", x, list(0)).gives(reals("1 2 3; 4 10 18"));
        call(BASE, "cumprod", x, true, false, list(1)).gives(reals("1 1 2; 1 4 20"));
        call(ND4J, "cumsum", x, 1).gives(reals("1 3 6; 4 9 15"));
        call(ND4J, "cumsum", reals("1 2 3")).gives(reals("1 3 6"));
    }

    private void segments() {
        Values data = reals("1 -2; 3 5; 4 2");
        Map.of("Max", "3 5; 4 2", "Min", "1 -2; 4 2", "Sum", "4 3; 4 2", "Mean", "2 1.5; 4 2", "Prod", "3 -10; 4 2")
                .forEach((kind, expected) -> call(BASE, "segment" + kind, data, ints("0 0 1")).gives(reals(expected)));
        Map.of("Max", "3 5; 4 2", "Min", "3 5; 1 -2", "Sum", "3 5; 5 0", "Mean", "3 5; 2.5 0", "Prod", "3 5; 4 -4",
                "SqrtN", "3 5; 3.5355339 0").forEach((kind, expected) -> {
                    call(BASE, "unsortedSegment" + kind, data, ints("1 0 1"), 2).gives(reals(expected));
                    call(BASE, "unsortedSegment" + kind, data, ints("1 0 1"), intScalar(2)).gives(reals(expected));
                });
        Values labels = ints("0 1 1");
        Values guesses = ints("0 2 1");
        Values weights = reals("1 2.5 3");
        call(MATH, "confusionMatrix", labels, guesses, DataType.INT64).gives(longs("1 0 0; 0 1 1; 0 0 0"));
        call(MATH, "confusionMatrix", labels, guesses, 4).gives(reals("1 0 0 0; 0 1 1 0; 0 0 0 0; 0 0 0 0"));
        call(MATH, "confusionMatrix", labels, guesses, weights).holding(weights)
                .gives(reals("1 0 0; 0 3 2.5; 0 0 0"));
        call(MATH, "confusionMatrix", labels, guesses, weights, 4).holding(weights)
                .gives(reals("1 0 0 0; 0 3 2.5 0; 0 0 0 0; 0 0 0 0"));
    }
}
