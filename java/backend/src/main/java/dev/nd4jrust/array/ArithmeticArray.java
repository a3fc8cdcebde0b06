package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpChecks;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/**
 * An array's arithmetic with arrays, scalars, rows and columns.
 *
 * <p>This class and its subclasses follow one pattern. The usual case goes straight to a Rust op, with no op object
 * and no temporary. Anything else, and everything while the profiler watches, is left to nd4j-api's own method.
 */
@SuppressWarnings("overrides")
public abstract class ArithmeticArray extends StridedArray {
    private static final long serialVersionUID = 1;

    private static final int ROWS = 0;
    private static final int COLUMNS = 1;
    private static final NativeOp NEGATE = OpFamily.TRANSFORM_SAME.op(3);

    ArithmeticArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }

    @Override
    public final INDArray add(INDArray other) {
        return addi(other, resultFor("add", other));
    }

    @Override
    public final INDArray addi(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.ADD, other, result) : super.addi(other, result);
    }

    @Override
    public final INDArray addi(Number value, INDArray result) {
        return withScalar(Arithmetic.ADD, value, result);
    }

    @Override
    public final INDArray addRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.ADD, row, COLUMNS) : super.addRowVector(row);
    }

    @Override
    public final INDArray addColumnVector(INDArray column) {
        return fits(column, ROWS) ? withVector(Arithmetic.ADD, column, ROWS) : super.addColumnVector(column);
    }

    @Override
    public final INDArray sub(INDArray other) {
        return subi(other, resultFor("sub", other));
    }

    @Override
    public final INDArray subi(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.SUBTRACT, other, result) : super.subi(other, result);
    }

    @Override
    public final INDArray subi(Number value, INDArray result) {
        return withScalar(Arithmetic.SUBTRACT, value, result);
    }

    @Override
    public final INDArray subRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.SUBTRACT, row, COLUMNS) : super.subRowVector(row);
    }

    @Override
    public final INDArray subColumnVector(INDArray column) {
        return fits(column, ROWS) ? withVector(Arithmetic.SUBTRACT, column, ROWS) : super.subColumnVector(column);
    }

    @Override
    public final INDArray mul(INDArray other) {
        return muli(other, resultFor("mul", other));
    }

    @Override
    public final INDArray muli(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.MULTIPLY, other, result) : super.muli(other, result);
    }

    @Override
    public final INDArray muli(Number value, INDArray result) {
        return withScalar(Arithmetic.MULTIPLY, value, result);
    }

    @Override
    public final INDArray mulRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.MULTIPLY, row, COLUMNS) : super.mulRowVector(row);
    }

    @Override
    public final INDArray mulColumnVector(INDArray column) {
        return fits(column, ROWS) ? withVector(Arithmetic.MULTIPLY, column, ROWS) : super.mulColumnVector(column);
    }

    @Override
    public final INDArray div(INDArray other) {
        return divi(other, resultFor("div", other));
    }

    @Override
    public final INDArray divi(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.DIVIDE, other, result) : super.divi(other, result);
    }

    @Override
    public final INDArray divi(Number value, INDArray result) {
        return withScalar(Arithmetic.DIVIDE, value, result);
    }

    @Override
    public final INDArray divRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.DIVIDE, row, COLUMNS) : super.divRowVector(row);
    }

    @Override
    public final INDArray divColumnVector(INDArray column) {
        return fits(column, ROWS) ? withVector(Arithmetic.DIVIDE, column, ROWS) : super.divColumnVector(column);
    }

    @Override
    public final INDArray rsub(INDArray other) {
        return rsubi(other, resultFor("rsub", other));
    }

    @Override
    public final INDArray rsubi(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.REVERSE_SUBTRACT, other, result) : super.rsubi(other, result);
    }

    @Override
    public final INDArray rsubi(Number value, INDArray result) {
        return withScalar(Arithmetic.REVERSE_SUBTRACT, value, result);
    }

    @Override
    public final INDArray rsubRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.REVERSE_SUBTRACT, row, COLUMNS) : super.rsubRowVector(row);
    }

    @Override
    public final INDArray rsubColumnVector(INDArray column) {
        return fits(column, ROWS)
                ? withVector(Arithmetic.REVERSE_SUBTRACT, column, ROWS)
                : super.rsubColumnVector(column);
    }

    @Override
    public final INDArray rdiv(INDArray other) {
        return rdivi(other, resultFor("rdiv", other));
    }

    @Override
    public final INDArray rdivi(INDArray other, INDArray result) {
        return isPlainNumeric() ? withArray(Arithmetic.REVERSE_DIVIDE, other, result) : super.rdivi(other, result);
    }

    @Override
    public final INDArray rdivi(Number value, INDArray result) {
        return withScalar(Arithmetic.REVERSE_DIVIDE, value, result);
    }

    @Override
    public final INDArray rdivRowVector(INDArray row) {
        return fits(row, COLUMNS) ? withVector(Arithmetic.REVERSE_DIVIDE, row, COLUMNS) : super.rdivRowVector(row);
    }

    @Override
    public final INDArray rdivColumnVector(INDArray column) {
        return fits(column, ROWS)
                ? withVector(Arithmetic.REVERSE_DIVIDE, column, ROWS)
                : super.rdivColumnVector(column);
    }

    @Override
    public final INDArray neg() {
        return isPlainNumeric() ? finish(start(NEGATE), ulike()) : super.neg();
    }

    @Override
    public final INDArray negi() {
        return isPlainNumeric() ? finish(start(NEGATE), this) : super.negi();
    }

    @Override
    protected final INDArray doRowWise(INDArray row, char code) {
        Arithmetic operation = Arithmetic.withCode(code);
        if (operation == null || !fits(row, COLUMNS)) {
            return super.doRowWise(row, code);
        }
        return finish(start(operation.withVector, row).ints(COLUMNS), this);
    }

    @Override
    protected final INDArray doColumnWise(INDArray column, char code) {
        Arithmetic operation = Arithmetic.withCode(code);
        if (operation == null || !fits(column, ROWS)) {
            return super.doColumnWise(column, code);
        }
        return finish(start(operation.withVector, column).ints(ROWS), this);
    }

    /** Tells whether an op on this array may skip the executioner: it has numbers or booleans, and nobody watches. */
    final boolean isPlain() {
        return !isEmpty() && !compressed && dataType() != DataType.UTF8 && !OpChecks.isProfiling();
    }

    final boolean isPlainNumeric() {
        return dataType() != DataType.BOOL && isPlain();
    }

    /** Starts a call with this array as its input. */
    final OpCall start(NativeOp op) {
        OpChecks.requireInScope(op.toString(), this);
        return op.call().in(this);
    }

    /** Starts a call with this array and another as its inputs. */
    final OpCall start(NativeOp op, INDArray other) {
        OpChecks.requireInScope(op.toString(), other);
        return start(op).in(other);
    }

    static INDArray finish(OpCall call, INDArray result) {
        call.out(result).run();
        return result;
    }

    /** Returns the shape that this array and another broadcast to, by NumPy's rules; or null if there is none. */
    final long[] broadcastShape(INDArray other) {
        long[] mine = shape();
        long[] theirs = other.shape();
        if (Arrays.equals(mine, theirs)) {
            return mine;
        }
        long[] shorter = mine.length < theirs.length ? mine : theirs;
        long[] shape = (shorter == mine ? theirs : mine).clone();
        for (int back = 1; back <= shorter.length; back++) {
            long size = shorter[shorter.length - back];
            if (shape[shape.length - back] == 1) {
                shape[shape.length - back] = size;
            } else if (size != 1 && size != shape[shape.length - back]) {
                return null;
            }
        }
        return shape;
    }

    /** Shapes that do not broadcast get a result all the same: the method that takes it rejects them. */
    private INDArray resultFor(String name, INDArray other) {
        validateNumericalArray(name, false);
        long[] shape = broadcastShape(other);
        DataType type = Shape.pickPairwiseDataType(dataType(), other.dataType());
        return NDArrays.uninitialized(type, shape == null ? shape() : shape, ordering());
    }

    private INDArray withArray(Arithmetic operation, INDArray other, INDArray result) {
        if (!Arrays.equals(broadcastShape(other), result.shape())) {
            Shape.assertBroadcastable(operation.method, this, other, result);
        }
        OpChecks.requireInScope(operation.method, result);
        return finish(start(operation.withArray, other), result);
    }

    /** Never leaves the work to nd4j-api, which would put 1e-5 in the place of NaN. */
    private INDArray withScalar(Arithmetic operation, Number value, INDArray result) {
        validateNumericalArray(operation.method, false);
        if (result.dataType() != dataType() && result.isR()) {
            return ((ArithmeticArray) castTo(result.dataType())).withScalar(operation, value, result);
        }
        if (!isPlain()) {
            return Nd4j.exec(operation.scalarOp(this, value, result));
        }
        OpChecks.requireInScope(operation.method, result);
        return finish(start(operation.withScalar).in(dataType(), value), result);
    }

    /** Tells whether this is a plain matrix, and {@code vector} one of its type that runs along {@code axis}. */
    private boolean fits(INDArray vector, int axis) {
        if (rank() != 2 || !isPlainNumeric() || vector.dataType() != dataType() || vector.length() != shape()[axis]) {
            return false;
        }
        return vector.rank() == 1 || vector.rank() == 2 && vector.size(axis) == vector.length();
    }

    private INDArray withVector(Arithmetic operation, INDArray vector, int axis) {
        INDArray result = NDArrays.uninitialized(dataType(), shape(), Nd4j.order());
        return finish(start(operation.withVector, vector).ints(axis), result);
    }
}
