package dev.nd4jrust.array;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.floating.AMean;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** An array's reductions, along dimensions and against another array. See {@link ArithmeticArray} for the pattern. */
@SuppressWarnings("overrides")
public abstract class ReducingArray extends ArithmeticArray {
    private static final long serialVersionUID = 1;

    private static final NativeOp SUM = OpFamily.REDUCE_SAME.op(0);
    private static final NativeOp RUNNING_SUM = NativeOp.named("cumsum");
    private static final NativeOp MAX = OpFamily.REDUCE_SAME.op(1);
    private static final NativeOp MIN = OpFamily.REDUCE_SAME.op(2);
    private static final NativeOp PRODUCT = OpFamily.REDUCE_SAME.op(3);
    private static final NativeOp ABSOLUTE_MAX = OpFamily.REDUCE_SAME.op(5);
    private static final NativeOp ABSOLUTE_MIN = OpFamily.REDUCE_SAME.op(6);
    private static final NativeOp MEAN = OpFamily.REDUCE_FLOAT.op(0);
    private static final NativeOp ABSOLUTE_MEAN = OpFamily.REDUCE_FLOAT.op(1);
    private static final NativeOp NORM1 = OpFamily.REDUCE_FLOAT.op(2);
    private static final NativeOp NORM2 = OpFamily.REDUCE_FLOAT.op(3);
    private static final NativeOp NORM_MAX = OpFamily.REDUCE_FLOAT.op(4);
    private static final NativeOp ANY = OpFamily.REDUCE_BOOL.op(0);
    private static final NativeOp ALL = OpFamily.REDUCE_BOOL.op(1);
    private static final NativeOp VARIANCE = OpFamily.SUMMARY_STATS.op(0);
    private static final NativeOp STANDARD_DEVIATION = OpFamily.SUMMARY_STATS.op(1);
    private static final NativeOp INDEX_OF_MAX = OpFamily.INDEX_REDUCE.op(0);
    private static final NativeOp MANHATTAN_DISTANCE = OpFamily.REDUCE3.op(0);
    private static final NativeOp EUCLIDEAN_DISTANCE = OpFamily.REDUCE3.op(1);
    private static final NativeOp DIFFERS = OpFamily.REDUCE3.op(4);

    ReducingArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }

    @Override
    public final INDArray sum(int... dimensions) {
        return sum(false, dimensions);
    }

    @Override
    public final INDArray sum(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(SUM), dataType(), keep, dimensions) : super.sum(keep, dimensions);
    }

    @Override
    public final INDArray prod(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(PRODUCT), dataType(), keep, dimensions) : super.prod(keep, dimensions);
    }

    @Override
    public final INDArray max(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(MAX), dataType(), keep, dimensions) : super.max(keep, dimensions);
    }

    @Override
    public final INDArray min(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(MIN), dataType(), keep, dimensions) : super.min(keep, dimensions);
    }

    @Override
    public final INDArray mean(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(MEAN), realType(), keep, dimensions) : super.mean(keep, dimensions);
    }

    @Override
    public final INDArray norm1(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(NORM1), realType(), keep, dimensions) : super.norm1(keep, dimensions);
    }

    @Override
    public final INDArray norm2(boolean keep, int... dimensions) {
        return isPlainNumeric() ? reduce(start(NORM2), realType(), keep, dimensions) : super.norm2(keep, dimensions);
    }

    @Override
    public final INDArray normmax(boolean keep, int... dimensions) {
        if (!isPlainNumeric()) {
            return super.normmax(keep, dimensions);
        }
        return reduce(start(NORM_MAX), realType(), keep, dimensions);
    }

    @Override
    public final INDArray amax(int... dimensions) {
        return isPlainNumeric() ? reduce(start(ABSOLUTE_MAX), dataType(), false, dimensions) : super.amax(dimensions);
    }

    @Override
    public final INDArray amin(int... dimensions) {
        return isPlainNumeric() ? reduce(start(ABSOLUTE_MIN), dataType(), false, dimensions) : super.amin(dimensions);
    }

    @Override
    public final INDArray amean(int... dimensions) {
        if (isPlainNumeric()) {
            return reduce(start(ABSOLUTE_MEAN), realType(), false, dimensions);
        }
        // nd4j-api's own method uses a constructor that drops the dimensions.
        validateNumericalArray("amean", false);
        return Nd4j.exec(new AMean(this, null, dimensions));
    }

    @Override
    public final INDArray var(int... dimensions) {
        return var(true, dimensions);
    }

    @Override
    public final INDArray var(boolean biasCorrected, int... dimensions) {
        if (!isPlainNumeric()) {
            return super.var(biasCorrected, dimensions);
        }
        return reduce(start(VARIANCE).bools(biasCorrected), realType(), false, dimensions);
    }

    @Override
    public final INDArray std(boolean biasCorrected, boolean keep, int... dimensions) {
        if (!isPlainNumeric()) {
            return super.std(biasCorrected, keep, dimensions);
        }
        return reduce(start(STANDARD_DEVIATION).bools(biasCorrected), realType(), keep, dimensions);
    }

    @Override
    public final INDArray argMax(int... dimensions) {
        if (!isPlainNumeric()) {
            return super.argMax(dimensions);
        }
        return reduce(start(INDEX_OF_MAX), DataType.INT64, false, dimensions);
    }

    @Override
    public final boolean any() {
        return isPlain() ? start(ANY).runToDouble(DataType.BOOL) != 0 : super.any();
    }

    @Override
    public final boolean all() {
        return isPlain() ? start(ALL).runToDouble(DataType.BOOL) != 0 : super.all();
    }

    @Override
    public final double distance1(INDArray other) {
        return isAlike(other) ? start(MANHATTAN_DISTANCE, other).runToDouble(realType()) : super.distance1(other);
    }

    @Override
    public final double distance2(INDArray other) {
        return isAlike(other) ? start(EUCLIDEAN_DISTANCE, other).runToDouble(realType()) : super.distance2(other);
    }

    @Override
    public final boolean equalsWithEps(Object other, double eps) {
        if (other == this || !(other instanceof INDArray) || isScalar() || !isAlike((INDArray) other)) {
            return super.equalsWithEps(other, eps);
        }
        return start(DIFFERS, (INDArray) other).reals(0, 0, eps).runToDouble(realType()) < 0.5;
    }

    /** nd4j-api's sums in doubles, and miscounts the vectors of a shape that has an axis of length 1. */
    @Override
    public final INDArray cumsumi(int dimension) {
        validateNumericalArray("cumsumi", true);
        if (isScalar() || isEmpty()) {
            return this;
        }
        if (dimension == Integer.MAX_VALUE && !isVector()) {
            return ravel().cumsumi(0);
        }
        // The sum is inclusive and runs forwards. Without an axis it runs through all the elements.
        OpCall call = RUNNING_SUM.call().in(this).ints(0, 0);
        (isVector() ? call : call.ints(dimension)).out(this).run();
        return this;
    }

    /** Tells whether this array is plain, and another has its type and shape. */
    final boolean isAlike(INDArray other) {
        return isPlainNumeric() && other.dataType() == dataType() && Arrays.equals(shape(), other.shape())
                && !other.isEmpty();
    }

    private DataType realType() {
        return dataType().isFPType() ? dataType() : Nd4j.defaultFloatingPointType();
    }

    private INDArray reduce(OpCall call, DataType type, boolean keep, int[] dimensions) {
        if (!keep && Shape.wholeArrayDimension(dimensions)) {
            return finish(call, NDArrays.uninitialized(type, NDArrays.NO_AXES, 'c'));
        }
        boolean oneAxis = dimensions != null && dimensions.length == 1 && dimensions[0] >= 0 && dimensions[0] < rank();
        int[] axes = oneAxis ? dimensions : Shape.normalizeAxis(rank(), dimensions);
        long[] shape = oneAxis && !keep ? without(shape(), axes[0]) : Shape.reductionShape(this, axes, true, keep);
        return finish(call.ints(axes), NDArrays.uninitialized(type, shape, Nd4j.order()));
    }
}
