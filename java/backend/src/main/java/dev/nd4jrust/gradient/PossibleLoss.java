package dev.nd4jrust.gradient;

import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.loss.BaseLoss;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;

/**
 * A variable of a graph that is being differentiated. If it is given the seed for its gradient, it is a loss.
 *
 * <p>SameDiff makes two mistakes with losses. The seed is a scalar whatever the loss's shape, which few ops allow for.
 * And it differentiates a loss's op at once, although another loss that is computed from this one will add to its
 * gradient.
 */
final class PossibleLoss extends Variable {
    /** For a loss that ops read: an identity, whose input is all that has been added to the gradient so far. */
    private DifferentialFunction total;

    PossibleLoss(Variable plain) {
        super(plain.getName(), plain.getVariable(), plain.getInputsForOp(), plain.getControlDepsForOp(),
                plain.getControlDepsForVar(), plain.getOutputOfOp(), plain.getControlDeps(), plain.getGradient(),
                plain.getVariableIndex());
    }

    @Override
    public void setGradient(SDVariable given) {
        DifferentialFunction source = given.getSameDiff().getVariableOutputOp(given.name());
        if (total != null && source instanceof AddOp && source.arg(0) == gradient) {
            // What has read the gradient already must get the new term too.
            source.replaceArg(0, total.arg());
            total.replaceArg(0, given);
        } else if (!Substitutes.isSeed(given)) {
            gradient = given;
        } else if (gradient == null) {
            gradient = start(given);
        }
    }

    private SDVariable start(SDVariable seed) {
        SameDiff graph = seed.getSameDiff();
        if (inputsForOp == null || inputsForOp.isEmpty()) {
            return takesScalar(graph.getVariableOutputOp(name)) ? seed : graph.onesLike(variable);
        }
        SDVariable sum = graph.identity(graph.onesLike(variable));
        total = graph.getVariableOutputOp(sum.name());
        return sum;
    }

    /** These ops' gradients spread a scalar by themselves, or ignore it, which saves a pass. */
    private static boolean takesScalar(DifferentialFunction op) {
        return op instanceof ReduceOp && op.opType() != Op.Type.REDUCE3
                || op instanceof ExternalErrorsFunction
                || op != null && isLoss(op.getClass());
    }

    /** Not all of nd4j-api's losses extend {@link BaseLoss}, and a substitute lies in another package. */
    private static boolean isLoss(Class<?> type) {
        return type != null && (type.getPackage() == BaseLoss.class.getPackage() || isLoss(type.getSuperclass()));
    }
}
