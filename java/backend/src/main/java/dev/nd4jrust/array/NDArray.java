package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpChecks;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/**
 * This backend's {@code INDArray}. It adds assignment, casts, comparisons and the matrix product, in the pattern of
 * {@link ArithmeticArray}.
 */
@SuppressWarnings("overrides")
public final class NDArray extends ReducingArray {
    private static final long serialVersionUID = 1;

    private static final NativeOp COPY = NativeOp.named("rust.copy");
    private static final NativeOp MATMUL = NativeOp.named("matmul");

    // The numbers of the comparisons, which the scalar and the pairwise family share.
    private static final int EQUAL = 0;
    private static final int GREATER = 1;
    private static final int LESS = 2;
    private static final int GREATER_OR_EQUAL = 4;
    private static final int NOT_EQUAL = 6;
    private static final int LESS_OR_EQUAL = 11;

    NDArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }

    /** A source with fewer elements is broadcast. One of another shape but as many is taken in row-major order. */
    @Override
    public INDArray assign(INDArray source) {
        boolean copies = source.length() < length() || Arrays.equals(shape(), source.shape());
        if (!copies || source.isEmpty() || !isPlain()) {
            return super.assign(source);
        }
        OpChecks.requireInScope("assign", source);
        OpChecks.requireInScope("assign", this);
        return finish(COPY.call().in(source), this);
    }

    @Override
    public INDArray assign(Number value) {
        if (!isPlainNumeric()) {
            return super.assign(value);
        }
        OpChecks.requireInScope("assign", this);
        return finish(COPY.call().in(dataType(), value), this);
    }

    @Override
    public INDArray castTo(DataType type) {
        if (type == dataType() || !isPlain()) {
            return super.castTo(type);
        }
        return finish(start(COPY), NDArrays.uninitialized(type, shape(), ordering()));
    }

    /** A condition that is the caller's own, or a combination, exists only as Java code: it sees each element. */
    @Override
    public INDArray cond(Condition condition) {
        if (isEmpty() || condition.conditionType() != Conditions.ConditionMode.AGGREGATE) {
            return super.cond(condition);
        }
        INDArray elements = dup('c');
        INDArray met = NDArrays.uninitialized(DataType.BOOL, shape(), 'c');
        for (long position = 0; position < length(); position++) {
            met.data().put(position, condition.apply(elements.data().getNumber(position)));
        }
        return met;
    }

    @Override
    public INDArray eq(Number value) {
        return isPlainNumeric() ? compare(EQUAL, value) : super.eq(value);
    }

    @Override
    public INDArray eq(INDArray other) {
        return isAlike(other) ? compare(EQUAL, other) : super.eq(other);
    }

    @Override
    public INDArray neq(Number value) {
        return isPlainNumeric() ? compare(NOT_EQUAL, value) : super.neq(value);
    }

    @Override
    public INDArray neq(INDArray other) {
        return isAlike(other) ? compare(NOT_EQUAL, other) : super.neq(other);
    }

    @Override
    public INDArray gt(Number value) {
        return isPlainNumeric() ? compare(GREATER, value) : super.gt(value);
    }

    @Override
    public INDArray gt(INDArray other) {
        return isAlike(other) ? compare(GREATER, other) : super.gt(other);
    }

    @Override
    public INDArray gte(Number value) {
        return isPlainNumeric() ? compare(GREATER_OR_EQUAL, value) : super.gte(value);
    }

    @Override
    public INDArray lt(Number value) {
        return isPlainNumeric() ? compare(LESS, value) : super.lt(value);
    }

    @Override
    public INDArray lt(INDArray other) {
        return isAlike(other) ? compare(LESS, other) : super.lt(other);
    }

    @Override
    public INDArray lte(Number value) {
        return isPlainNumeric() ? compare(LESS_OR_EQUAL, value) : super.lte(value);
    }

    @Override
    public INDArray mmuli(INDArray other, INDArray result) {
        if (!multiplies(other, result)) {
            return super.mmuli(other, result);
        }
        OpChecks.requireInScope("mmuli", result);
        return finish(start(MATMUL, other), result);
    }

    /** Tells whether this is a plain matrix whose product with a matrix or a vector has the form of {@code result}. */
    private boolean multiplies(INDArray other, INDArray result) {
        int rank = other.rank();
        if (rank() != 2 || rank < 1 || rank > 2 || result.rank() != rank || !isPlainNumeric() || other.isEmpty()) {
            return false;
        }
        return other.dataType() == dataType() && result.dataType() == dataType()
                && other.size(0) == size(1) && result.size(0) == size(0)
                && (rank == 1 || result.size(1) == other.size(1));
    }

    private INDArray compare(int comparison, Number value) {
        // A fraction must not be cut to an integer: 1 is less than 1.5.
        boolean fraction = !isR() && value.doubleValue() != Math.rint(value.doubleValue());
        NDArray x = fraction ? (NDArray) castTo(DataType.DOUBLE) : this;
        return finish(x.start(OpFamily.SCALAR_BOOL.op(comparison)).in(x.dataType(), value), mask());
    }

    private INDArray compare(int comparison, INDArray other) {
        return finish(start(OpFamily.PAIRWISE_BOOL.op(comparison), other), mask());
    }

    private INDArray mask() {
        return NDArrays.uninitialized(DataType.BOOL, shape(), ordering());
    }
}
