package dev.nd4jrust.exec;

import dev.nd4jrust.random.RandomState;
import org.nd4j.common.base.Preconditions;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.random.BaseRandomOp;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the numbered ops that give one result for each element: scalar, transform, pairwise, broadcast and random. */
final class ElementwiseOps {
    private ElementwiseOps() {
    }

    static void scalar(ScalarOp op, Operands operands) {
        INDArray x = operands.x;
        boolean comparison = op.getOpType() == Op.Type.SCALAR_BOOL;
        if (operands.z() == null) {
            operands.setZ(comparison ? Nd4j.createUninitialized(DataType.BOOL, x.shape()) : x.ulike());
        }
        OpCall documented = operands.wrapped ? FaultyTransforms.documentedCall(op, operands) : null;
        if (documented != null) {
            documented.out(operands.z()).run();
            return;
        }
        OpCall call = operands.call(comparison ? OpFamily.SCALAR_BOOL : OpFamily.SCALAR).in(x);
        if (op.dimensions() == null) {
            call.in(op.scalar());
        } else {
            call.in(operands.y).ints(Operands.dimensions(op.dimensions()));
        }
        call.out(operands.z()).run();
    }

    static void transform(TransformOp op, Operands operands) {
        if (operands.z() == null) {
            DataType type = operands.context == null ? op.resultType() : op.resultType(operands.context);
            operands.setZ(Nd4j.createUninitialized(type, operands.x.shape()));
        }
        op.validateDataTypes(operands.context, false);
        OpCall corrected = FaultyTransforms.correctedCall(op, operands);
        OpCall call = corrected == null ? transformCall(op, operands) : corrected;
        call.out(operands.z()).run();
    }

    private static OpCall transformCall(TransformOp op, Operands operands) {
        INDArray x = operands.x;
        INDArray y = operands.y;
        Op.Type type = op.getOpType();
        if (y == null || type == Op.Type.TRANSFORM_BOOL) {
            return operands.call(unaryFamily(type)).in(x);
        }
        if (type == Op.Type.PAIRWISE_BOOL) {
            return operands.call(OpFamily.PAIRWISE_BOOL).in(x).in(y);
        }
        Preconditions.checkArgument(x.dataType() == y.dataType() || y.isB(),
                "Op [%s] needs x and y of one data type, not %s and %s", op.opName(), x.dataType(), y.dataType());
        return operands.call(OpFamily.PAIRWISE_TRANSFORM).in(x).in(y);
    }

    static void broadcast(BroadcastOp op, Operands operands) {
        if (operands.context == null) {
            op.validateDataTypes(false);
        }
        OpFamily family = op.getOpType() == Op.Type.BROADCAST_BOOL ? OpFamily.BROADCAST_BOOL : OpFamily.BROADCAST;
        int[] dimensions = Operands.dimensions(op.dimensions());
        operands.call(family).in(operands.x).in(operands.y).out(operands.z()).ints(dimensions).run();
    }

    static void random(RandomOp op, Operands operands, Random random) {
        if (!(random instanceof RandomState)) {
            throw new IllegalStateException("Op [" + op.opName() + "] needs a generator from Nd4j.getRandomFactory(),"
                    + " not a " + random.getClass().getName());
        }
        INDArray z = operands.z();
        Preconditions.checkArgument(z != null && z.isR(), "Op [%s] needs a floating-point z", op.opName());
        OpCall documented = operands.wrapped ? FaultyTransforms.documentedCall(op, operands) : null;
        OpCall call = documented == null ? randomCall(op, operands) : documented;
        call.out(z).random((RandomState) random).run();
    }

    private static OpCall randomCall(RandomOp op, Operands operands) {
        INDArray z = operands.z();
        OpCall call = operands.call(OpFamily.RANDOM);
        if (operands.x != null) {
            call.in(operands.x);
            if (operands.y != null) {
                call.in(operands.y);
            }
        } else if (op instanceof BaseRandomOp && ((BaseRandomOp) op).isTripleArgRngOp()) {
            // These ops take z as x and y to mean that their parameters are the extra arguments.
            call.in(z).in(z);
        }
        return call;
    }

    private static OpFamily unaryFamily(Op.Type type) {
        switch (type) {
            case TRANSFORM_ANY:
                return OpFamily.TRANSFORM_ANY;
            case TRANSFORM_BOOL:
                return OpFamily.TRANSFORM_BOOL;
            case TRANSFORM_FLOAT:
                return OpFamily.TRANSFORM_FLOAT;
            case TRANSFORM_SAME:
                return OpFamily.TRANSFORM_SAME;
            case TRANSFORM_STRICT:
                return OpFamily.TRANSFORM_STRICT;
            default:
                throw new UnsupportedOperationException("A transform of type " + type + " needs a second input");
        }
    }
}
