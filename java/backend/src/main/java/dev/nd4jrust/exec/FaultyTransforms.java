package dev.nd4jrust.exec;

import java.util.Map;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.scalar.RectifiedLinear;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarFMod;
import org.nd4j.linalg.api.ops.impl.transforms.comparison.Eps;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.bool.Not;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Stabilize;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;

/** Corrects the transform classes of nd4j-api that ask for another op than they mean, or hold back an argument. */
final class FaultyTransforms {
    /** It gives up unless {@code Eps} is true throughout, so it takes a step only because of the fault. */
    private static final String LINE_SEARCH = "org.deeplearning4j.optimize.solvers.BackTrackLineSearch";
    private static final NativeOp FLOOR_MOD = OpFamily.SCALAR.op(21);
    private static final NativeOp THRESHOLDED_RELU = NativeOp.named("thresholdedrelu");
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
            return operands.call(OpFamily.TRANSFORM_STRICT).reals(Fields.read(op, "k", Double.class)).in(operands.x);
        }
        if (op instanceof Eps && LINE_SEARCH.equals(Callers.nearest())) {
            return null;
        }
        NativeOp meant = operands.y == null ? null : PAIRWISE.get(op.getClass());
        return meant == null ? null : operands.call(meant).in(operands.x).in(operands.y);
    }

    /** Starts the call that an op's wrapper documents, with its inputs, or returns null if the op is that call. */
    static OpCall documentedCall(Op op, Operands operands) {
        if (op instanceof ScalarFMod) {
            return FLOOR_MOD.call().in(operands.x).in(((ScalarOp) op).scalar());
        }
        if (op instanceof DropOutInverted) {
            // The wrappers take the probability of dropping, and the op that of keeping.
            double keep = 1 - ((Number) op.extraArgs()[0]).doubleValue();
            return OpFamily.RANDOM.op(op.opNum()).call().in(operands.x).reals(keep);
        }
        if (op instanceof RectifiedLinear && ((ScalarOp) op).scalar().getDouble(0) != 0) {
            // The op gives the cutoff, not 0, for what lies below it.
            return THRESHOLDED_RELU.call().in(operands.x).reals(((ScalarOp) op).scalar().getDouble(0));
        }
        return null;
    }
}
