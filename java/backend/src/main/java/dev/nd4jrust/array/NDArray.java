package dev.nd4jrust.array;

import dev.nd4jrust.exec.Fields;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpChecks;
import dev.nd4jrust.exec.OpFamily;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.conditions.BaseCondition;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.indexing.conditions.EqualsCondition;

/**
 * This backend's {@code INDArray}. It adds assignment, casts, comparisons and the matrix product, in the pattern of
 * {@link ArithmeticArray}.
 */
@SuppressWarnings("overrides")
public final class NDArray extends ExactArray {
    private static final long serialVersionUID = 1;

    private static final NativeOp MATMUL = NativeOp.named("matmul");

    // The numbers of the comparisons, which the scalar and the pairwise family share.
    private static final int EQUAL = 0;
    private static final int GREATER = 1;
    private static final int LESS = 2;
    private static final int GREATER_OR_EQUAL = 4;
    private static final int NOT_EQUAL = 6;
    private static final int LESS_OR_EQUAL = 11;

    private static final Map<Conditions.ConditionMode, Integer> COMPARISONS = Map.of(
            Conditions.ConditionMode.EPSILON_EQUALS, EQUAL,
            Conditions.ConditionMode.EPSILON_NOT_EQUALS, NOT_EQUAL,
            Conditions.ConditionMode.NOT_EQUALS, NOT_EQUAL,
            Conditions.ConditionMode.GREATER_THAN, GREATER,
            Conditions.ConditionMode.GREATER_THAN_OR_EQUAL, GREATER_OR_EQUAL,
            Conditions.ConditionMode.LESS_THAN, LESS,
            Conditions.ConditionMode.LESS_THAN_OR_EQUAL, LESS_OR_EQUAL);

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
        return finish(NativeOp.COPY.call().in(source), this);
    }

    @Override
    public INDArray assign(Number value) {
        if (!isPlainNumeric()) {
            return super.assign(value);
        }
        OpChecks.requireInScope("assign", this);
        return finish(NativeOp.COPY.call().in(dataType(), value), this);
    }

    @Override
    public INDArray castTo(DataType type) {
        if (type == dataType() || !isPlain()) {
            return super.castTo(type);
        }
        return finish(start(NativeOp.COPY), NDArrays.uninitialized(type, shape(), ordering()));
    }

    /** A condition that is the caller's own, or a combination, exists only as Java code: it sees each element. */
    @Override
    public INDArray cond(Condition condition) {
        if (isEmpty() || condition.conditionType() != Conditions.ConditionMode.AGGREGATE) {
            INDArray exact = compareExactly(condition);
            return exact == null ? super.cond(condition) : exact;
        }
        INDArray elements = dup('c');
        INDArray met = NDArrays.uninitialized(DataType.BOOL, shape(), 'c');
        for (long position = 0; position < length(); position++) {
            met.data().put(position, condition.apply(elements.data().getNumber(position)));
        }
        return met;
    }

    @Override
    public INDArray match(Number value, Condition given) {
        // Conditions.equals() stands for equality with any value, but alone among its kind ignores setValue.
        boolean open = given instanceof EqualsCondition && given.getValue() == 0;
        Condition condition = open ? Conditions.equals(value) : given;
        condition.setValue(value);
        INDArray exact = compareExactly(condition);
        return exact == null ? super.match(value, condition) : exact;
    }

    /** nd4j-api computes its mask into {@code comparison}. */
    @Override
    public INDArray putWhere(INDArray comparison, INDArray put, Condition condition) {
        return super.putWhere(comparison.dup(), put, condition);
    }

    @Override
    public Number scan(Condition condition) {
        INDArray exact = compareExactly(condition);
        return exact == null ? super.scan(condition) : exact.castTo(DataType.INT64).sumNumber();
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
        OpCall call = start(OpFamily.SCALAR_BOOL.op(comparison));
        if (isR() || isWide() && value instanceof Long) {
            return finish(call.in(dataType(), value), mask());
        }
        // The value must be neither cut nor wrapped to fit an integer type: 1 is less than 1.5, and than 256.
        double real = value.doubleValue();
        double count = Math.scalb(1.0, Byte.SIZE * dataType().width());
        double least = dataType().isSigned() ? -count / 2 : 0;
        if (real < least || real >= least + count) {
            call.in(DataType.DOUBLE, Math.copySign(Double.POSITIVE_INFINITY, real));
        } else if (real != Math.rint(real)) {
            call.in(DataType.DOUBLE, real);
        } else {
            call.in(dataType(), value instanceof Double && real >= Long.MAX_VALUE ? new BigDecimal(real) : value);
        }
        return finish(call, mask());
    }

    /** Applies a plain comparison with a value that its op would round to a DOUBLE, or else returns null. */
    private INDArray compareExactly(Condition condition) {
        Integer comparison = isWide() ? COMPARISONS.get(condition.conditionType()) : null;
        if (comparison == null || !(condition instanceof BaseCondition)) {
            return null;
        }
        Number value = Fields.read(condition, "value", Number.class);
        return Math.abs(value.doubleValue()) < EXACT_LIMIT ? null : compare(comparison, value);
    }

    private INDArray compare(int comparison, INDArray other) {
        return finish(start(OpFamily.PAIRWISE_BOOL.op(comparison), other), mask());
    }

    private INDArray mask() {
        return NDArrays.uninitialized(DataType.BOOL, shape(), ordering());
    }
}
