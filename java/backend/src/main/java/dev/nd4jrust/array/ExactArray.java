package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.string.NDArrayStrings;

/**
 * The methods that nd4j-api carries out through a {@code double}, or piece by piece. That would round LONG and UINT64
 * elements, and misread a source that overlaps its target. See {@link ArithmeticArray} for the pattern.
 */
@SuppressWarnings("overrides")
public abstract class ExactArray extends ReducingArray {
    /** A {@code double} holds every integer of a smaller magnitude. */
    static final double EXACT_LIMIT = 0x1p53;

    private static final long serialVersionUID = 1;
    private static final NativeOp GATHER = NativeOp.named("gather_nd");
    private static final NativeOp FMOD = OpFamily.PAIRWISE_TRANSFORM.op(15);
    private static final Pattern NEGATIVE = Pattern.compile("-\\d+");

    ExactArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }

    /** Tells whether this array's type has integers that a {@code double} cannot hold. */
    final boolean isWide() {
        return (dataType() == DataType.INT64 || dataType() == DataType.UINT64) && !isEmpty();
    }

    /** Callers expect a {@code Double}, so they get one wherever it is exact. */
    private static Number numberIn(INDArray scalar) {
        double rounded = scalar.getDouble(0);
        if (Math.abs(rounded) < EXACT_LIMIT) {
            return rounded;
        }
        return scalar.getNumber(0);
    }

    @Override
    public final Number sumNumber() {
        return isWide() && !isScalar() ? numberIn(sum()) : super.sumNumber();
    }

    @Override
    public final Number prodNumber() {
        return isWide() && !isScalar() ? numberIn(prod()) : super.prodNumber();
    }

    @Override
    public final Number maxNumber() {
        return isWide() && !isScalar() ? numberIn(max()) : super.maxNumber();
    }

    @Override
    public final Number minNumber() {
        return isWide() && !isScalar() ? numberIn(min()) : super.minNumber();
    }

    @Override
    public final Number amaxNumber() {
        return isWide() && !isScalar() ? numberIn(amax()) : super.amaxNumber();
    }

    @Override
    public final Number aminNumber() {
        return isWide() && !isScalar() ? numberIn(amin()) : super.aminNumber();
    }

    @Override
    public final Object element() {
        return isWide() && isScalar() ? numberIn(this) : super.element();
    }

    /** nd4j-api's result has the default type, which is too narrow for the types of 64 bits. */
    @Override
    public final INDArray fmod(INDArray divisor) {
        long[] shape = broadcastShape(divisor);
        if (shape == null || !isPlainNumeric() || dataType().width() < Long.BYTES) {
            return super.fmod(divisor);
        }
        return fmod(divisor, NDArrays.uninitialized(dataType(), shape, Nd4j.order()));
    }

    /** The remainder has the dividend's sign, as for {@code fmodi} and a scalar divisor. nd4j-api floors here. */
    @Override
    public final INDArray fmod(INDArray divisor, INDArray result) {
        if (!isPlainNumeric() || !Arrays.equals(broadcastShape(divisor), result.shape())) {
            return super.fmod(divisor, result);
        }
        return finish(start(FMOD, divisor), result);
    }

    @Override
    public final INDArray broadcast(INDArray result) {
        if (!isPlain() || Arrays.equals(shape(), result.shape())) {
            return super.broadcast(result);
        }
        if (isScalar() && isWide()) {
            return NDArrays.uninitialized(dataType(), result.shape(), Nd4j.order()).assign(this);
        }
        return isView() && result.isView() ? dup().broadcast(result) : super.broadcast(result);
    }

    /** Takes the elements at a vector's positions, or at the coordinates in each column of {@code indices}. */
    @Override
    public final INDArray get(INDArray indices) {
        if (isWide() && rank() == 1 && indices.rank() <= 1) {
            return get(NDArrayIndex.indices(indices.ravel().toLongVector()));
        }
        if (isWide() && holdsCoordinates(indices)) {
            return start(GATHER, indices.transpose().castTo(DataType.INT64)).results()[0];
        }
        return super.get(indices);
    }

    @Override
    public final INDArray put(int row, int column, Number element) {
        return isWide() ? put(row, column, Nd4j.scalar(dataType(), element)) : super.put(row, column, element);
    }

    /** nd4j-api prints the bits of a UINT64 as a signed number. */
    @Override
    public final String toString(NDArrayStrings options) {
        String text = super.toString(options);
        if (dataType() != DataType.UINT64 || wasClosed()) {
            return text;
        }
        return NEGATIVE.matcher(text).replaceAll(match -> Long.toUnsignedString(Long.parseLong(match.group())));
    }
}
