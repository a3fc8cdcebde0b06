package dev.nd4jrust.gradient;

import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.internal.Variable;
import org.nd4j.linalg.api.ops.impl.layers.ExternalErrorsFunction;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;

/**
 * A variable of a graph that is being differentiated. If it is given the seed for its gradient, it is a loss.
 *
 * <p>Ones in the loss's shape then take the seed's place. The seed is a scalar, which few ops allow for. Nor does it
 * depend on the loss, and {@code fit} reports 0 for a loss that no gradient needs.
 *
 * <p>SameDiff also differentiates a loss's op at once, although another loss that is computed from this one has yet to
 * add to its gradient.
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
        if (graph.getVariableOutputOp(name) instanceof ExternalErrorsFunction) {
            // It only stands in for a loss that is computed outside the graph.
            return seed;
        }
        SDVariable ones = graph.onesLike(variable);
        if (inputsForOp == null || inputsForOp.isEmpty()) {
            return ones;
        }
        SDVariable sum = graph.identity(ones);
        total = graph.getVariableOutputOp(sum.name());
        return sum;
    }
}
