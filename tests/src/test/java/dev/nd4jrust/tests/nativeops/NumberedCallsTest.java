package dev.nd4jrust.tests.nativeops;

import dev.nd4jrust.tests.reference.Values;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/** Each method that runs a numbered op, on data buffers and then on array handles. */
final class NumberedCallsTest extends OnNativeOps {
    private final INDArray x = counting(2, 3);
    private final INDArray y = floats(3, 2, 1, 4, 7, 6).reshape(2, 3);
    private final INDArray rows = Nd4j.createFromArray(1);

    /** Runs both forms, each into a new z. */
    private void both(INDArray model, BiConsumer<OpaqueDataBuffer, LongPointer> onBuffers,
            Consumer<OpaqueNDArray> onHandles, double... expected) {
        INDArray first = model.like();
        onBuffers.accept(buffer(first), info(first));
        assertHolds(first, expected);
        INDArray second = model.like();
        onHandles.accept(handle(second));
        assertHolds(second, expected);
    }

    private static INDArray of(DataType type, long... shape) {
        return Nd4j.create(type, shape);
    }

    @Test
    void transforms() {
        Pointer bounds = new FloatPointer(2f, 4f);
        both(x, (z, zInfo) -> OPS.execTransformSame(null, 19, buffer(x), info(x), null, z, zInfo, null, bounds),
                z -> OPS.execTransformSame(null, 19, handle(x), bounds, z), 2, 2, 3, 4, 4, 4);
        both(x, (z, zInfo) -> OPS.execTransformStrict(null, 3, buffer(x), info(x), null, z, zInfo, null, bounds),
                z -> OPS.execTransformStrict(null, 3, handle(x), bounds, z), 6, 8, 10, 12, 14, 16);
        INDArray squares = Nd4j.createFromArray(4, 9);
        both(of(DataType.DOUBLE, 2),
                (z, zInfo) -> OPS.execTransformFloat(null, 1, buffer(squares), info(squares), null, z, zInfo, null,
                        null),
                z -> OPS.execTransformFloat(null, 1, handle(squares), null, z), 2, 3);
        Pointer aboveFour = new FloatPointer(4f, 0f, 3f);
        both(of(DataType.BOOL, 2, 3),
                (z, zInfo) -> OPS.execTransformBool(null, 5, buffer(x), info(x), null, z, zInfo, null, aboveFour),
                z -> OPS.execTransformBool(null, 5, handle(x), aboveFour, z), 0, 0, 0, 0, 1, 1);
        INDArray turned = x.transpose();
        both(of(DataType.INT8, 3, 2),
                (z, zInfo) -> OPS.execTransformAny(null, 0, buffer(turned), info(turned), null, z, zInfo, null, null),
                z -> OPS.execTransformAny(null, 0, handle(turned), null, z), 1, 4, 2, 5, 3, 6);
    }

    @Test
    void pairs() {
        Pointer alpha = new FloatPointer(new float[] {2});
        both(x, (z, zInfo) -> OPS.execPairwiseTransform(null, 10, buffer(x), info(x), null, buffer(y), info(y), null, z,
                zInfo, null, alpha),
                z -> OPS.execPairwiseTransform(null, 10, handle(x), handle(y), z, alpha), 5, 6, 7, 12, 17, 18);
        both(of(DataType.BOOL, 2, 3),
                (z, zInfo) -> OPS.execPairwiseTransformBool(null, 2, buffer(x), info(x), null, buffer(y), info(y), null,
                        z, zInfo, null, null),
                z -> OPS.execPairwiseTransformBool(null, 2, handle(x), handle(y), null, z), 1, 0, 0, 0, 1, 0);
    }

    @Test
    void scalars() {
        INDArray one = Nd4j.scalar(3f);
        INDArray each = floats(2, 5);
        INDArray tests = of(DataType.BOOL, 2, 3);
        both(x, (z, zInfo) -> OPS.execScalar(null, 2, buffer(x), info(x), null, z, zInfo, null, buffer(one), info(one),
                null, null),
                z -> OPS.execScalar(null, 2, handle(x), z, handle(one), null), 3, 6, 9, 12, 15, 18);
        both(tests, (z, zInfo) -> OPS.execScalarBool(null, 1, buffer(x), info(x), null, z, zInfo, null, buffer(one),
                info(one), null, null),
                z -> OPS.execScalarBool(null, 1, handle(x), z, handle(one), null), 0, 0, 0, 1, 1, 1);
        both(x, (z, zInfo) -> OPS.execScalarTad(null, 1, buffer(x), info(x), null, z, zInfo, null, buffer(each),
                info(each), null, null, buffer(rows), info(rows), null, null, null, null, null),
                z -> OPS.execScalarTad(null, 1, handle(x), z, handle(each), null, handle(rows)), -1, 0, 1, -1, 0, 1);
        both(tests, (z, zInfo) -> OPS.execScalarBoolTad(null, 0, buffer(x), info(x), null, z, zInfo, null, buffer(each),
                info(each), null, null, buffer(rows), info(rows), null, null, null, null, null),
                z -> OPS.execScalarBoolTad(null, 0, handle(x), z, handle(each), null, handle(rows)), 0, 1, 0, 0, 1, 0);
    }

    @Test
    void broadcasts() {
        INDArray row = floats(1, 5, 10);
        both(x, (z, zInfo) -> OPS.execBroadcast(null, 0, buffer(x), info(x), null, buffer(row), info(row), null, z,
                zInfo, null, buffer(rows), info(rows), null),
                z -> OPS.execBroadcast(null, 0, handle(x), handle(row), z, null, handle(rows)), 2, 7, 13, 5, 10, 16);
        both(of(DataType.BOOL, 2, 3),
                (z, zInfo) -> OPS.execBroadcastBool(null, 0, buffer(x), info(x), null, buffer(row), info(row), null, z,
                        zInfo, null, null, buffer(rows), info(rows), null),
                z -> OPS.execBroadcastBool(null, 0, handle(x), handle(row), z, null, handle(rows)), 1, 0, 0, 0, 1, 0);
    }

    @Test
    void reductionsOfEverything() {
        OpaqueNDArray all = handle(Nd4j.createFromArray(Integer.MAX_VALUE));
        Pointer aboveFour = new FloatPointer(4f, 0f, 3f);
        INDArray real = of(DataType.FLOAT);
        both(real, (z, zInfo) -> OPS.execReduceSame(null, 0, buffer(x), info(x), null, null, z, zInfo, null),
                z -> OPS.execReduceSame(null, 0, handle(x), null, z), 21);
        both(real, (z, zInfo) -> OPS.execReduceFloat(null, 0, buffer(x), info(x), null, null, z, zInfo, null),
                z -> OPS.execReduceFloat(null, 0, handle(x), null, z), 3.5);
        both(of(DataType.BOOL), (z, zInfo) -> OPS.execReduceBool(null, 1, buffer(x), info(x), null, null, z, zInfo,
                null),
                z -> OPS.execReduceBool(null, 1, handle(x), null, z, all), 1);
        both(of(DataType.INT64), (z, zInfo) -> OPS.execReduceLong(null, 2, buffer(x), info(x), null, aboveFour, z,
                zInfo, null),
                z -> OPS.execReduceLong(null, 2, handle(x), aboveFour, z, all), 2);
        both(of(DataType.INT64), (z, zInfo) -> OPS.execIndexReduceScalar(null, 0, buffer(y), info(y), null, null, z,
                zInfo, null),
                z -> OPS.execIndexReduceScalar(null, 0, handle(y), null, z), 4);
        both(real, (z, zInfo) -> OPS.execSummaryStatsScalar(null, 0, buffer(x), info(x), null, null, z, zInfo, null,
                true),
                z -> OPS.execSummaryStatsScalar(null, 0, handle(x), null, z, true), 3.5);
        OPS.execSummaryStats(null, 0, buffer(x), info(x), null, null, buffer(real), info(real), null, false);
        assertHolds(real, 17.5 / 6);
    }

    @Test
    void reductionsAlongDimensions() {
        Pointer aboveFour = new FloatPointer(4f, 0f, 3f);
        INDArray reals = of(DataType.FLOAT, 2);
        INDArray counts = of(DataType.INT64, 2);
        INDArray gappy = floats(0, 1, 1, 1).reshape(2, 2);
        both(reals, (z, zInfo) -> OPS.execReduceSame2(null, 0, buffer(x), info(x), null, null, z, zInfo, null,
                buffer(rows), info(rows), null),
                z -> OPS.execReduceSame2(null, 0, handle(x), null, z, handle(rows)), 6, 15);
        both(reals, (z, zInfo) -> OPS.execReduceFloat2(null, 0, buffer(x), info(x), null, null, z, zInfo, null,
                buffer(rows), info(rows), null),
                z -> OPS.execReduceFloat2(null, 0, handle(x), null, z, handle(rows)), 2, 5);
        both(of(DataType.BOOL, 2),
                (z, zInfo) -> OPS.execReduceBool2(null, 1, buffer(gappy), info(gappy), null, null, z, zInfo, null,
                        buffer(rows), info(rows), null),
                z -> OPS.execReduceBool2(null, 1, handle(gappy), null, z, handle(rows)), 0, 1);
        both(counts, (z, zInfo) -> OPS.execReduceLong2(null, 2, buffer(x), info(x), null, aboveFour, z, zInfo, null,
                buffer(rows), info(rows), null),
                z -> OPS.execReduceLong2(null, 2, handle(x), aboveFour, z, handle(rows)), 0, 2);
        both(counts, (z, zInfo) -> OPS.execIndexReduce(null, 0, buffer(y), info(y), null, null, z, zInfo, null,
                buffer(rows), info(rows), null),
                z -> OPS.execIndexReduce(null, 0, handle(y), null, z, handle(rows)), 0, 1);
        both(reals, (z, zInfo) -> OPS.execSummaryStatsTad(null, 0, buffer(y), info(y), null, null, z, zInfo, null,
                buffer(rows), info(rows), null, true, null, null),
                z -> OPS.execSummaryStatsTad(null, 0, handle(y), null, z, handle(rows), true), 1, 7 / 3.0);
    }

    @Test
    void distances() {
        INDArray real = of(DataType.FLOAT);
        both(real, (z, zInfo) -> OPS.execReduce3(null, 0, buffer(x), info(x), null, null, buffer(y), info(y), null, z,
                zInfo, null),
                z -> OPS.execReduce3(null, 0, handle(x), null, handle(y), z), 6);
        both(real, (z, zInfo) -> OPS.execReduce3Scalar(null, 3, buffer(x), info(x), null, null, buffer(y), info(y),
                null, z, zInfo, null),
                z -> OPS.execReduce3Scalar(null, 3, handle(x), null, handle(y), z), 97);
        both(of(DataType.FLOAT, 2),
                (z, zInfo) -> OPS.execReduce3Tad(null, 0, buffer(x), info(x), null, null, buffer(y), info(y), null, z,
                        zInfo, null, buffer(rows), info(rows), null, null, null, null, null),
                z -> OPS.execReduce3Tad(null, 0, handle(x), null, handle(y), z, handle(rows)), 4, 2);
        both(of(DataType.FLOAT, 2, 2),
                (z, zInfo) -> OPS.execReduce3All(null, 0, buffer(x), info(x), null, null, buffer(y), info(y), null, z,
                        zInfo, null, buffer(rows), info(rows), null, null, null, null, null),
                z -> OPS.execReduce3All(null, 0, handle(x), handle(y), z, handle(rows), null), 4, 11, 9, 2);
    }

    @Test
    void randomOpsDrawAsTheBackendDoes() {
        Nd4j.getRandom().setSeed(7);
        double[] expected = Values.of(Nd4j.rand(DataType.FLOAT, 2, 3)).reals();
        Supplier<Pointer> seeded = () -> {
            Nd4j.getRandom().setSeed(7);
            return Nd4j.getRandom().getStatePointer();
        };
        Pointer range = new FloatPointer(0f, 1f);
        both(x, (z, zInfo) -> OPS.execRandom(null, 0, seeded.get(), z, zInfo, null, range),
                z -> OPS.execRandom(null, 0, seeded.get(), z, range), expected);
        Pointer half = new FloatPointer(new float[] {0.5f});
        double[] kept = IntStream.range(0, 6).mapToDouble(k -> expected[k] < 0.5 ? k + 1 : 0).toArray();
        both(x, (z, zInfo) -> OPS.execRandom2(null, 1, seeded.get(), buffer(x), info(x), null, z, zInfo, null, half),
                z -> OPS.execRandom2(null, 1, seeded.get(), handle(x), z, half), kept);
        double[] merged = IntStream.range(0, 6).mapToDouble(k -> expected[k] < 0.5 ? y.getDouble(k) : k + 1).toArray();
        both(x, (z, zInfo) -> OPS.execRandom3(null, 3, seeded.get(), buffer(x), info(x), null, buffer(y), info(y), null,
                z, zInfo, null, half),
                z -> OPS.execRandom3(null, 3, seeded.get(), handle(x), handle(y), z, half), merged);
    }

    @Test
    void aFailureNamesTheMethodAndTheProblem() {
        assertFails("execTransformSame: ", () -> OPS.execTransformSame(null, 99, handle(x), null, handle(x)));
        assertFails("low", () -> OPS.execTransformSame(null, 19, handle(x), null, handle(x)));
        assertFails("the extra arguments needs 8 bytes, but has 4",
                () -> OPS.execTransformSame(null, 19, handle(x), new FloatPointer(1), handle(x)));
    }
}
