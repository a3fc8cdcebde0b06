package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.OpFamily;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/** The numbered ops that reduce, in the same two forms as the element-wise ones. */
@SuppressWarnings("rawtypes")
public abstract class ReductionCalls extends ElementwiseCalls {
    /** For {@code Nd4jCpu}. */
    protected ReductionCalls() {
    }

    @Override
    public void execReduceSame(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE_SAME, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Reduces all of x. */
    public void execReduceSame(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.REDUCE_SAME, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execReduceSame2(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.REDUCE_SAME, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceSame2(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_SAME, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execReduceFloat(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE_FLOAT, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Reduces all of x. */
    public void execReduceFloat(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z) {
        attempt(() -> call(OpFamily.REDUCE_FLOAT, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execReduceFloat2(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.REDUCE_FLOAT, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceFloat2(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_FLOAT, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execReduceBool(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE_BOOL, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceBool(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_BOOL, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execReduceBool2(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.REDUCE_BOOL, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceBool2(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_BOOL, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execReduceLong(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE_LONG, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceLong(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_LONG, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execReduceLong2(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.REDUCE_LONG, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Reduces x along the dimensions. */
    public void execReduceLong2(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE_LONG, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execIndexReduceScalar(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.INDEX_REDUCE, op).in(array(x, xInfo)).into(array(z, zInfo), parameters));
    }

    /** Finds a position in all of x. */
    public void execIndexReduceScalar(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters,
            OpaqueNDArray z) {
        attempt(() -> call(OpFamily.INDEX_REDUCE, op).in(array(x)).into(array(z), parameters));
    }

    @Override
    public void execIndexReduce(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial) {
        attempt(() -> call(OpFamily.INDEX_REDUCE, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Finds a position in each tensor along the dimensions. */
    public void execIndexReduce(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.INDEX_REDUCE, op).in(array(x)).along(array(dimensions)).into(array(z), parameters));
    }

    @Override
    public void execSummaryStats(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            boolean biasCorrected) {
        attempt(() -> call(OpFamily.SUMMARY_STATS, op).in(array(x, xInfo)).flag(biasCorrected)
                .into(array(z, zInfo), parameters));
    }

    @Override
    public void execSummaryStatsScalar(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            boolean biasCorrected) {
        attempt(() -> call(OpFamily.SUMMARY_STATS, op).in(array(x, xInfo)).flag(biasCorrected)
                .into(array(z, zInfo), parameters));
    }

    /** Writes the variance or the standard deviation of all of x. */
    public void execSummaryStatsScalar(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters,
            OpaqueNDArray z, boolean biasCorrected) {
        attempt(() -> call(OpFamily.SUMMARY_STATS, op).in(array(x)).flag(biasCorrected).into(array(z), parameters));
    }

    @Override
    public void execSummaryStatsTad(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial,
            OpaqueDataBuffer dimensions, LongPointer dimensionInfo, LongPointer dimensionSpecial, boolean biasCorrected,
            LongPointer xTadInfo, LongPointer xOffsets) {
        attempt(() -> call(OpFamily.SUMMARY_STATS, op).in(array(x, xInfo)).along(array(dimensions, dimensionInfo))
                .flag(biasCorrected).into(array(z, zInfo), parameters));
    }

    /** The same, for each tensor along the dimensions. */
    public void execSummaryStatsTad(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray z,
            OpaqueNDArray dimensions, boolean biasCorrected) {
        attempt(() -> call(OpFamily.SUMMARY_STATS, op).in(array(x)).along(array(dimensions)).flag(biasCorrected)
                .into(array(z), parameters));
    }

    @Override
    public void execReduce3(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo, LongPointer xSpecial,
            Pointer parameters, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial, OpaqueDataBuffer z,
            LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x, xInfo)).in(array(y, yInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Compares all of x with all of y. */
    public void execReduce3(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray y,
            OpaqueNDArray z) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x)).in(array(y)).into(array(z), parameters));
    }

    @Override
    public void execReduce3Scalar(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial,
            OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x, xInfo)).in(array(y, yInfo))
                .into(array(z, zInfo), parameters));
    }

    /** Compares all of x with all of y. */
    public void execReduce3Scalar(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray y,
            OpaqueNDArray z) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x)).in(array(y)).into(array(z), parameters));
    }

    @Override
    public void execReduce3Tad(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial,
            OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer dimensions,
            LongPointer dimensionInfo, LongPointer dimensionSpecial, LongPointer xTadInfo, LongPointer xOffsets,
            LongPointer yTadInfo, LongPointer yOffsets) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x, xInfo)).in(array(y, yInfo))
                .along(array(dimensions, dimensionInfo)).into(array(z, zInfo), parameters));
    }

    /** Compares each tensor of x along the dimensions with its fellow in y, or with all of y. */
    public void execReduce3Tad(PointerPointer extras, int op, OpaqueNDArray x, Pointer parameters, OpaqueNDArray y,
            OpaqueNDArray z, OpaqueNDArray dimensions) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x)).in(array(y)).along(array(dimensions))
                .into(array(z), parameters));
    }

    @Override
    public void execReduce3All(PointerPointer extras, int op, OpaqueDataBuffer x, LongPointer xInfo,
            LongPointer xSpecial, Pointer parameters, OpaqueDataBuffer y, LongPointer yInfo, LongPointer ySpecial,
            OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, OpaqueDataBuffer dimensions,
            LongPointer dimensionInfo, LongPointer dimensionSpecial, LongPointer xTadInfo, LongPointer xOffsets,
            LongPointer yTadInfo, LongPointer yOffsets) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x, xInfo)).in(array(y, yInfo))
                .along(array(dimensions, dimensionInfo)).flag(true).into(array(z, zInfo), parameters));
    }

    /** Compares each tensor of x along the dimensions with each of y. */
    public void execReduce3All(PointerPointer extras, int op, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray z,
            OpaqueNDArray dimensions, Pointer parameters) {
        attempt(() -> call(OpFamily.REDUCE3, op).in(array(x)).in(array(y)).along(array(dimensions)).flag(true)
                .into(array(z), parameters));
    }
}
