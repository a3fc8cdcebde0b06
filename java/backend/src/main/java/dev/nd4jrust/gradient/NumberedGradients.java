package dev.nd4jrust.gradient;

import dev.nd4jrust.exec.Fields;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.internal.SameDiffOp;
import org.nd4j.linalg.api.ops.impl.reduce.floating.Entropy;
import org.nd4j.linalg.api.ops.impl.reduce.floating.LogEntropy;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.CompareAndSet;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.HardTanhDerivative;
import org.nd4j.linalg.api.ops.impl.transforms.gradient.SoftSignDerivative;
import org.nd4j.linalg.indexing.conditions.Condition;

/** The gradients of numbered ops. No table holds their classes, so {@link GradientGraphs} exchanges the objects. */
final class NumberedGradients {
    @SuppressWarnings("deprecation") // SameDiff's wrappers still build these classes.
    private static final Map<Class<?>, Supplier<DifferentialFunction>> SUBSTITUTES = Map.of(
            CompareAndSet.class, OfReplaceWhere::new,
            HardTanhDerivative.class, OfHardTanhDerivative::new,
            LogEntropy.class, OfLogEntropy::new,
            SoftSignDerivative.class, OfSoftSignDerivative::new);

    private NumberedGradients() {
    }

    /** Puts a subclass with the right gradient in the place of a node's op, if it needs one. */
    static void substitute(SameDiffOp node) {
        Supplier<DifferentialFunction> substitute = SUBSTITUTES.get(node.getOp().getClass());
        if (substitute != null) {
            node.setOp(Fields.copy(node.getOp(), substitute.get()));
        }
    }

    /** nd4j-api's gives the replacements the gradient of the elements that stay. */
    private static final class OfReplaceWhere extends CompareAndSet {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            if (args().length == 1) {
                return super.doDiff(gradients);
            }
            Condition condition = Fields.read(this, "condition", Condition.class);
            SDVariable replaced = sameDiff.matchCondition(arg(0), condition).castTo(arg(0).dataType());
            return List.of(gradients.get(0).mul(replaced.rsub(1)), gradients.get(0).mul(replaced));
        }
    }

    /** nd4j-api's is one. */
    @SuppressWarnings("deprecation")
    private static final class OfHardTanhDerivative extends HardTanhDerivative {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            return List.of(sameDiff.zerosLike(arg()));
        }
    }

    /** nd4j-api's divides by the entropies as if they ran along the last axis. */
    private static final class OfLogEntropy extends LogEntropy {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable ofEntropy = gradients.get(0).div(sameDiff.math().exp(outputVariable()));
            return Entropy.grad(sameDiff, arg(), ofEntropy, dimensions);
        }
    }

    /** nd4j-api's is zero. */
    @SuppressWarnings("deprecation")
    private static final class OfSoftSignDerivative extends SoftSignDerivative {
        @Override
        public List<SDVariable> doDiff(List<SDVariable> gradients) {
            SDVariable slope = sameDiff.math().abs(arg()).add(1).pow(-3).mul(sameDiff.math().sign(arg())).mul(-2);
            return List.of(slope.mul(gradients.get(0)));
        }
    }
}
