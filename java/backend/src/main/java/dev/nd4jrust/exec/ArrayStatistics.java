package dev.nd4jrust.exec;

import dev.nd4jrust.array.NDArrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Summarises an array for {@code inspectArray}. The profiler calls it, so it must not pass through the profiler. */
public final class ArrayStatistics {
    private static final NativeOp MAX = OpFamily.REDUCE_SAME.op(1);
    private static final NativeOp MIN = OpFamily.REDUCE_SAME.op(2);
    private static final NativeOp MEAN = OpFamily.REDUCE_FLOAT.op(0);
    private static final NativeOp STANDARD_DEVIATION = OpFamily.SUMMARY_STATS.op(1);
    private static final NativeOp COUNT_MATCHES = OpFamily.REDUCE_LONG.op(2);

    private ArrayStatistics() {
    }

    /** Returns the statistics of one of this backend's arrays. */
    public static INDArrayStatistics of(INDArray array) {
        if (array.isEmpty()) {
            return INDArrayStatistics.builder().build();
        }
        INDArray values = NDArrays.detached(DataType.DOUBLE, array.shape());
        NativeOp.COPY.call().in(array).out(values).run();
        return INDArrayStatistics.builder()
                .minValue(MIN.call().in(values).runToDouble(DataType.DOUBLE))
                .maxValue(MAX.call().in(values).runToDouble(DataType.DOUBLE))
                .meanValue(MEAN.call().in(values).runToDouble(DataType.DOUBLE))
                .stdDevValue(STANDARD_DEVIATION.call().in(values).bools(false).runToDouble(DataType.DOUBLE))
                .countPositive(count(values, Conditions.greaterThan(0)))
                .countNegative(count(values, Conditions.lessThan(0)))
                .countZero(count(values, Conditions.epsEquals(0)))
                .countInf(count(values, Conditions.isInfinite()))
                .countNaN(count(values, Conditions.isNan()))
                .build();
    }

    private static long count(INDArray values, Condition condition) {
        OpCall call = COUNT_MATCHES.call().in(values);
        call.reals(condition.getValue(), Nd4j.EPS_THRESHOLD, condition.conditionType().index);
        return (long) call.runToDouble(DataType.INT64);
    }
}
