package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.LOSS;

import dev.nd4jrust.tests.reference.Values;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.autodiff.loss.LossReduce;

/** The wrappers of losses. */
final class LossTables extends Tables {
    private static final Values LABELS = reals("0 1 0; 1 0 0");
    private static final Values ROW_WEIGHTS = reals("0.5 2");

    @Override
    void define() {
        elementwise();
        perExample();
        call(LOSS, "l2Loss", X).gives(scalar(dot(X.reals(), X.reals()) / 2));
        // Whichever class is the blank, three of the nine equally likely paths spell the label.
        Values uniform = tabulate(index -> -Math.log(3), 1, 2, 3);
        call(LOSS, "ctcLoss", ints("1").reshape(1, 1), uniform, ints("1"), ints("2"))
                .gives(scalar(Math.log(3)).reshape(1)).throwsInGraph();
    }

    /** Defines each reduction of weighted terms, with the arguments that follow it. */
    private void reduced(String name, Values labels, Values x, Values weights, Values terms, Object... more) {
        Values weighted = zip(terms, weights, (term, weight) -> term * weight);
        double total = sum(weighted.reals());
        // Unreduced, a loss over the last axis keeps that axis, as on nd4j-native.
        Map.of(LossReduce.NONE, weighted.reshape(2, weighted.length() / 2),
                LossReduce.SUM, scalar(total),
                LossReduce.MEAN_BY_WEIGHT, scalar(total / sum(weights.reals())),
                LossReduce.MEAN_BY_NONZERO_WEIGHT_COUNT, mean(weighted)).forEach((how, expected) ->
                        call(LOSS, name, ArrayUtils.addAll(new Object[] {labels, x, weights, how}, more))
                                .holding(LABELS).gives(expected));
    }

    /** Defines the overload that takes no reduction, with weights and without. */
    private void averaged(String name, Values labels, Values x, Values weights, Values terms, Object... more) {
        call(LOSS, name, ArrayUtils.addAll(new Object[] {labels, x, weights}, more)).holding(LABELS)
                .gives(mean(zip(terms, weights, (term, weight) -> term * weight)));
        call(LOSS, name, ArrayUtils.addAll(new Object[] {labels, x, null}, more)).holding(LABELS).gives(mean(terms));
    }

    private void loss(String name, Values labels, Values x, Values weights, Values terms, Object... more) {
        reduced(name, labels, x, weights, terms, more);
        averaged(name, labels, x, weights, terms, more);
    }

    private static Values mean(Values terms) {
        return scalar(sum(terms.reals()) / terms.length());
    }

    private static double crossEntropy(double label, double p, double epsilon) {
        return -label * Math.log(p + epsilon) - (1 - label) * Math.log(1 - p + epsilon);
    }

    private void elementwise() {
        Values weights = POSITIVE.map(x -> x + 1);
        loss("absoluteDifference", Y, X, weights, zip(Y, X, (y, x) -> Math.abs(x - y)));
        loss("meanSquaredError", Y, X, weights, zip(Y, X, (y, x) -> (x - y) * (x - y)));
        loss("hingeLoss", LABELS, X, weights, zip(LABELS, X, (y, x) -> Math.max(0, 1 - (2 * y - 1) * x)));
        loss("huberLoss", Y, X, weights, zip(Y, X, (y, x) -> Math.abs(x - y))
                .map(gap -> gap < 1.5 ? gap * gap / 2 : 1.5 * (gap - 0.75)), 1.5);
        loss("logPoisson", POSITIVE, X, weights, zip(POSITIVE, X, (y, x) -> Math.exp(x) - y * x), false);
        Values counts = POSITIVE.map(x -> 2 + x);
        averaged("logPoisson", counts, X, weights, zip(counts, X,
                (y, x) -> Math.exp(x) - y * x + y * Math.log(y) - y + Math.log(2 * Math.PI * y) / 2), true);
        reduced("logLoss", LABELS, POSITIVE, weights, zip(LABELS, POSITIVE, (y, p) -> crossEntropy(y, p, 0.01)), 0.01);
        call(LOSS, "logLoss", LABELS, POSITIVE).holding(LABELS)
                .gives(mean(zip(LABELS, POSITIVE, (y, p) -> crossEntropy(y, p, 0))));
        reduced("sigmoidCrossEntropy", LABELS, X, weights,
                zip(LABELS, X, (y, x) -> crossEntropy(0.8 * y + 0.1, sigmoid(x), 0)), 0.2);
        averaged("sigmoidCrossEntropy", LABELS, X, weights, zip(LABELS, X, (y, x) -> crossEntropy(y, sigmoid(x), 0)));
    }

    private void perExample() {
        Values column = ROW_WEIGHTS.reshape(2, 1);
        loss("cosineDistance", Y, X, column, byRow(zip(X, Y, (x, y) -> x * y), row -> 1 - sum(row)).reshape(2, 1), 1);
        loss("meanPairwiseSquaredError", Y, X, column, byRow(zip(X, Y, (x, y) -> x - y),
                gaps -> (3 * dot(gaps, gaps) - sum(gaps) * sum(gaps)) * 2 / 3).reshape(2, 1));
        Values surprises = softmax(X).map(p -> -Math.log(p));
        Values plain = byRow(zip(LABELS, surprises, (y, surprise) -> y * surprise), Tables::sum);
        Values smooth = byRow(zip(LABELS, surprises, (y, surprise) -> (0.7 * y + 0.1) * surprise), Tables::sum);
        reduced("softmaxCrossEntropy", LABELS, X, ROW_WEIGHTS, smooth, 0.3);
        averaged("softmaxCrossEntropy", LABELS, X, ROW_WEIGHTS, plain);
        call(LOSS, "sparseSoftmaxCrossEntropy", X, ints("1 0")).gives(plain);
    }
}
