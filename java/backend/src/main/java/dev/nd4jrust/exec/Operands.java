package dev.nd4jrust.exec;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;

/** A numbered op's x, y and z, each possibly null. They come from the context if there is one, else from the op. */
final class Operands {
    final INDArray x;
    final INDArray y;
    final OpContext context;
    /** Whether one of nd4j-api's wrappers built the op, on arrays or in a graph. */
    final boolean wrapped;
    private final Op op;
    private INDArray z;

    Operands(Op op, OpContext context, boolean wrapped) {
        this.wrapped = wrapped;
        this.op = op;
        this.context = context;
        x = context == null ? op.x() : context.getInputArray(0);
        y = context == null ? op.y() : context.getInputArray(1);
        z = context == null ? op.z() : context.getOutputArray(0);
        OpChecks.requireInScope(op.opName(), x);
        OpChecks.requireInScope(op.opName(), y);
        OpChecks.requireInScope(op.opName(), z);
    }

    INDArray z() {
        return z;
    }

    /** Stores a result where the caller will look for it. */
    void setZ(INDArray result) {
        z = result;
        if (context == null) {
            op.setZ(result);
        } else {
            context.setOutputArray(0, result);
        }
    }

    /** Starts a call of the op's entry in a family. */
    OpCall call(OpFamily family) {
        return call(family.op(op.opNum()));
    }

    /** Starts a call with the op's extra arguments. What is no number counts as 0. */
    OpCall call(NativeOp entry) {
        OpCall call = entry.call();
        Object[] extras = op.extraArgs();
        if (extras != null) {
            for (Object extra : extras) {
                call.reals(extra instanceof Number ? ((Number) extra).doubleValue() : 0);
            }
        }
        return call;
    }

    /** Reads an op's array of dimensions, which may be null. */
    static int[] dimensions(INDArray dimensions) {
        int[] values = new int[dimensions == null ? 0 : (int) dimensions.length()];
        for (int index = 0; index < values.length; index++) {
            values[index] = (int) dimensions.getLong(index);
        }
        return values;
    }
}
