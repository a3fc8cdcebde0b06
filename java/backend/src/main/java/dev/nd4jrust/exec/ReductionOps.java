package dev.nd4jrust.exec;

import dev.nd4jrust.gradient.Substitutes;
import java.util.Arrays;
import org.nd4j.common.base.Preconditions;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** Runs the numbered ops that reduce along dimensions: plain, index, variance, and distances between two arrays. */
final class ReductionOps {
    private ReductionOps() {
    }

    static void reduce(ReduceOp op, Operands operands) {
        INDArray x = operands.x;
        Preconditions.checkNotNull(x, "Op [%s] has no x", op.opName());
        op.validateDataTypes(operands.context);
        if (op instanceof BaseReduceOp && ((BaseReduceOp) op).isEmptyReduce()) {
            reduceNothing(op, operands);
            return;
        }
        int[] dimensions = Shape.normalizeAxis(x.rank(), Operands.dimensions(op.dimensions()));
        boolean distance = operands.y != null && op.getOpType() == Op.Type.REDUCE3;
        boolean allPairs = distance && op instanceof BaseReduceOp && ((BaseReduceOp) op).isComplex();
        long[] shape = allPairs
                ? new long[] {x.tensorsAlongDimension(dimensions), operands.y.tensorsAlongDimension(dimensions)}
                : Shape.reductionShape(x, dimensions, true, op.isKeepDims());
        // SameDiff allocates for a distance between fellows. Its gradient is theirs too, so that stays an error.
        boolean misallocated = allPairs && operands.wrapped
                && !Substitutes.isGradientGraph(((BaseReduceOp) op).getSameDiff());
        if (operands.z() == null || operands.z() == x || misallocated) {
            if (distance && !allPairs) {
                requireSameCounts(op, x, operands.y, dimensions);
            }
            DataType type = operands.context == null ? op.resultType() : op.resultType(operands.context);
            operands.setZ(Nd4j.createUninitialized(type, shape));
        } else if (operands.z().length() != lengthOf(shape) && !(x.isEmpty() && op.isKeepDims())) {
            throw new ND4JIllegalStateException(wrongShape(op, operands.z(), shape));
        }

        OpCall call = operands.call(family(op)).in(x);
        if (distance) {
            call.in(operands.y).bools(allPairs);
        } else if (op instanceof Variance) {
            call.bools(((Variance) op).isBiasCorrected());
        }
        call.out(operands.z()).ints(dimensions).run();
    }

    static void index(IndexAccumulation op, Operands operands) {
        INDArray x = operands.x;
        int[] dimensions = Shape.normalizeAxis(x.rank(), Operands.dimensions(op.dimensions()));
        for (int dimension : dimensions) {
            boolean empty = dimension == Integer.MAX_VALUE ? x.isEmpty() : x.size(dimension) == 0;
            Preconditions.checkArgument(!empty, "Op [%s] cannot find an index among no elements", op.opName());
        }
        long[] shape = Shape.reductionShape(x, dimensions, true, op.isKeepDims());
        if (operands.z() == null || operands.z() == x) {
            operands.setZ(Nd4j.createUninitialized(DataType.INT64, shape));
        } else if (!Arrays.equals(shape, operands.z().shape())) {
            throw new IllegalStateException(wrongShape(op, operands.z(), shape));
        }
        op.validateDataTypes();
        operands.call(OpFamily.INDEX_REDUCE).in(x).out(operands.z()).ints(dimensions).run();
    }

    /** An explicitly empty list of dimensions reduces nothing, as in TensorFlow. */
    private static void reduceNothing(ReduceOp op, Operands operands) {
        INDArray x = operands.x;
        INDArray z = operands.z();
        if (z == null) {
            operands.setZ(x.dup());
        } else if (x.isScalar() || z.isScalar() || x.equalShapes(z)) {
            z.assign(x);
        } else {
            throw new IllegalStateException(wrongShape(op, z, x.shape()));
        }
    }

    private static void requireSameCounts(ReduceOp op, INDArray x, INDArray y, int[] dimensions) {
        if (x.length() == y.length() && !x.isEmpty()
                && x.tensorsAlongDimension(dimensions) != y.tensorsAlongDimension(dimensions)) {
            throw new ND4JIllegalStateException("Op [" + op.opName() + "]: x " + Arrays.toString(x.shape()) + " and y "
                    + Arrays.toString(y.shape()) + " differ in their number of tensors along dimensions "
                    + Arrays.toString(dimensions));
        }
    }

    private static long lengthOf(long[] shape) {
        return shape.length == 0 ? 1 : ArrayUtil.prodLong(shape);
    }

    private static String wrongShape(Op op, INDArray z, long[] expected) {
        return "Op [" + op.opName() + "]: z has shape " + Arrays.toString(z.shape()) + ", but the result has shape "
                + Arrays.toString(expected);
    }

    private static OpFamily family(ReduceOp op) {
        switch (op.getOpType()) {
            case REDUCE_BOOL:
                return OpFamily.REDUCE_BOOL;
            case REDUCE_FLOAT:
                return OpFamily.REDUCE_FLOAT;
            case REDUCE_LONG:
                return OpFamily.REDUCE_LONG;
            case REDUCE_SAME:
                return OpFamily.REDUCE_SAME;
            case REDUCE3:
                return OpFamily.REDUCE3;
            case VARIANCE:
            case SUMMARYSTATS:
                return OpFamily.SUMMARY_STATS;
            default:
                throw new UnsupportedOperationException("Op [" + op.opName() + "] is no reduction: " + op.getOpType());
        }
    }
}
