package dev.nd4jrust.gradient;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.loss.AbsoluteDifferenceLoss;
import org.nd4j.linalg.api.ops.impl.loss.BaseLoss;
import org.nd4j.linalg.api.ops.impl.loss.CosineDistanceLoss;
import org.nd4j.linalg.api.ops.impl.loss.HingeLoss;
import org.nd4j.linalg.api.ops.impl.loss.HuberLoss;
import org.nd4j.linalg.api.ops.impl.loss.L2Loss;
import org.nd4j.linalg.api.ops.impl.loss.LogLoss;
import org.nd4j.linalg.api.ops.impl.loss.LogPoissonLoss;
import org.nd4j.linalg.api.ops.impl.loss.MeanPairwiseSquaredErrorLoss;
import org.nd4j.linalg.api.ops.impl.loss.MeanSquaredErrorLoss;
import org.nd4j.linalg.api.ops.impl.loss.SigmoidCrossEntropyLoss;
import org.nd4j.linalg.api.ops.impl.loss.SoftmaxCrossEntropyLoss;
import org.nd4j.linalg.api.ops.impl.loss.SoftmaxCrossEntropyWithLogitsLoss;
import org.nd4j.linalg.api.ops.impl.loss.SparseSoftmaxCrossEntropyLossWithLogits;
import org.nd4j.linalg.api.ops.impl.loss.bp.HuberLossBp;
import org.nd4j.linalg.api.ops.impl.loss.bp.LogLossBp;
import org.nd4j.linalg.api.ops.impl.loss.bp.LogPoissonLossBp;
import org.nd4j.linalg.api.ops.impl.loss.bp.SoftmaxCrossEntropyWithLogitsLossBp;

/** The gradients of losses: nd4j-api's ignore the incoming gradient. See {@link Substitutes}. */
public final class LossGradients {
    private LossGradients() {
    }

    static List<DynamicCustomOp> all() {
        return List.of(new OfAbsoluteDifference(), new OfCosineDistance(), new OfHinge(), new OfHuber(), new OfLog(),
                new OfLogPoisson(), new OfMeanPairwiseSquaredError(), new OfMeanSquaredError(),
                new OfSigmoidCrossEntropy(), new OfSoftmaxCrossEntropy(), new OfSoftmaxCrossEntropyWithLogits(),
                new OfSparseSoftmaxCrossEntropy(), new OfL2());
    }

    /** Multiplies gradients by the incoming one, once {@code align} has shaped it, unless that is known to be 1. */
    private static List<SDVariable> scaled(
            List<SDVariable> plain, SDVariable incoming, UnaryOperator<SDVariable> align) {
        if (Substitutes.isSeed(incoming)) {
            return plain;
        }
        SDVariable factor = align.apply(incoming);
        return plain.stream().map(gradient -> gradient.mul(factor)).collect(Collectors.toList());
    }

    /** Shapes a gradient with one element for each example so that it repeats along the classes. */
    private static SDVariable perExample(SDVariable gradient, SDVariable logits, int classes) {
        return gradient.getSameDiff().reshape(gradient, logits.sum(true, classes).shape());
    }

    /** For a loss of predictions, weights and labels. {@code plain} builds the gradients of the sum of its result. */
    private static List<SDVariable> weighted(
            BaseLoss loss, List<SDVariable> gradients, Supplier<List<SDVariable>> plain) {
        SDVariable incoming = gradients.get(0);
        if (loss.getLossReduce() != LossReduce.NONE || Substitutes.isSeed(incoming)) {
            return scaled(plain.get(), incoming, gradient -> gradient);
        }
        SameDiff graph = loss.getSameDiff();
        boolean overClasses = loss instanceof SoftmaxCrossEntropyLoss;
        List<SDVariable> results = new ArrayList<>(scaled(plain.get(), incoming,
                gradient -> overClasses ? perExample(gradient, loss.arg(0), -1) : gradient));
        // With a weight of 1 for each term, the weights' gradient is the terms themselves.
        SDVariable factor = overClasses ? graph.reshape(incoming, loss.arg(0).sum(-1).shape()) : incoming;
        SDVariable terms = plain.get().get(1);
        graph.getVariableOutputOp(terms.name()).replaceArg(1, graph.onesLike(factor));
        results.set(1, Substitutes.unbroadcast(terms.mul(factor), loss.arg(1)));
        return results;
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfAbsoluteDifference extends AbsoluteDifferenceLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfCosineDistance extends CosineDistanceLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfHinge extends HingeLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfHuber extends HuberLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> new HuberLossBp(
                    sameDiff, lossReduce, arg(0), arg(1), arg(2), getTArgument(0)).outputs());
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfLog extends LogLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> new LogLossBp(
                    sameDiff, lossReduce, arg(0), arg(1), arg(2), getTArgument(0)).outputs());
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfLogPoisson extends LogPoissonLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            boolean full = numIArguments() > 1 && getIArgument(1) != 0;
            return weighted(this, gradients, () -> new LogPoissonLossBp(
                    sameDiff, lossReduce, arg(0), arg(1), arg(2), full).outputs());
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfMeanPairwiseSquaredError extends MeanPairwiseSquaredErrorLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfMeanSquaredError extends MeanSquaredErrorLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfSigmoidCrossEntropy extends SigmoidCrossEntropyLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfSoftmaxCrossEntropy extends SoftmaxCrossEntropyLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return weighted(this, gradients, () -> super.doDiff(gradients));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfSoftmaxCrossEntropyWithLogits extends SoftmaxCrossEntropyWithLogitsLoss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            int classes = numIArguments() > 0 ? getIArgument(0).intValue() : -1;
            return scaled(new SoftmaxCrossEntropyWithLogitsLossBp(sameDiff, arg(0), arg(1), classes).outputs(),
                    gradients.get(0), gradient -> perExample(gradient, arg(), classes));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfSparseSoftmaxCrossEntropy extends SparseSoftmaxCrossEntropyLossWithLogits {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            List<SDVariable> plain = super.doDiff(gradients);
            return List.of(plain.get(0), scaled(plain.subList(1, 2), gradients.get(0),
                    gradient -> perExample(gradient, arg(1), -1)).get(0));
        }
    }

    /** Scales nd4j-api's gradient. */
    public static final class OfL2 extends L2Loss {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return scaled(super.doDiff(gradients), gradients.get(0), gradient -> gradient);
        }
    }
}
