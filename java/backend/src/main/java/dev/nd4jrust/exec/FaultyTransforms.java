package dev.nd4jrust.exec;

import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Not;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;

/** Corrects the transform classes of nd4j-api that ask for another op than they mean, or hold back an argument. */
final class FaultyTransforms {
    /** It gives up unless {@code Eps} is true throughout, so it takes a step only because of the fault. */
    private static final String LINE_SEARCH = "org.deeplearning4j.optimize.solvers.BackTrackLineSearch";
    private static final Map<Class<?>, NativeOp> PAIRWISE = Map.of(
            Eps.class, OpFamily.PAIRWISE_BOOL.op(3),
            Not.class, OpFamily.PAIRWISE_BOOL.op(10),
            RelativeError.class, OpFamily.PAIRWISE_TRANSFORM.op(24),
            BinaryRelativeError.class, OpFamily.PAIRWISE_TRANSFORM.op(25),
            BinaryMinimalRelativeError.class, OpFamily.PAIRWISE_TRANSFORM.op(26));

    private FaultyTransforms() {
    }

    /** Starts the call that the op means, with its inputs, or returns null if its class has no fault. */
    static OpCall correctedCall(TransformOp op, Operands operands) {
        if (op instanceof Stabilize && op.extraArgs() == null) {
            return operands.call(OpFamily.TRANSFORM_STRICT).reals(factor((Stabilize) op)).in(operands.x);
        }
        if (op instanceof Eps && LINE_SEARCH.equals(EnvironmentInformation.caller())) {
            return null;
        }
        NativeOp meant = operands.y == null ? null : PAIRWISE.get(op.getClass());
        return meant == null ? null : operands.call(meant).in(operands.x).in(operands.y);
    }

    private static double factor(Stabilize op) {
        try {
            return (double) FieldUtils.readField(op, "k", true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot read k of " + op.opName(), e);
        }
    }
}
