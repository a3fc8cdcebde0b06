package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueTadPack;

/** Joining, splitting, shuffling, sorting and converting. */
final class MovementCallsTest extends OnNativeOps {
    private final INDArray x = counting(3, 2);

    private OpaqueTadPack rowsOf(INDArray matrix) {
        return OPS.tadOnlyShapeInfo(info(matrix), ints(1), 1);
    }

    private LongPointer rowInfo(INDArray matrix) {
        return OPS.getPrimaryShapeInfo(rowsOf(matrix));
    }

    private LongPointer rowOffsets(INDArray matrix) {
        return OPS.getPrimaryOffsets(rowsOf(matrix));
    }

    @Test
    void arraysAreJoinedAndTorn() {
        INDArray joined = Nd4j.create(DataType.FLOAT, 3, 3);
        INDArray column = floats(7, 8, 9).reshape(3, 1);
        OPS.specialConcat(null, 1, 2, table(this::memory, x, column), table(this::info, x, column), memory(joined),
                info(joined), null, null);
        assertHolds(joined, 1, 2, 7, 3, 4, 8, 5, 6, 9);
        INDArray[] rows = {counting(2), counting(2), counting(2)};
        OPS.tear(null, buffer(x), info(x), null, table(this::memory, rows), info(rows[0]), rowInfo(x), rowOffsets(x));
        assertHolds(Nd4j.hstack(rows), 1, 2, 3, 4, 5, 6);
    }

    @Test
    void rowsArePulled() {
        INDArray z = Nd4j.create(DataType.FLOAT, new long[] {2, 2}, 'f');
        Consumer<LongPointer> pull = indices -> OPS.pullRows(null, buffer(x), info(x), null, buffer(z), info(z), null,
                2, indices, rowInfo(x), rowOffsets(x), rowInfo(z), rowOffsets(z));
        pull.accept(longs(2, 0));
        assertHolds(z, 5, 6, 1, 2);
        assertFails("no tensor 3 among 3", () -> pull.accept(longs(3, 0)));
        OPS.pullRows(null, handle(x), handle(z), 2, handle(Nd4j.createFromArray(1, 1, 0)), 1);
        assertHolds(z, 3, 4, 3, 4);
    }

    @Test
    void rowsAndElementsAreShuffledAlike() {
        INDArray labels = counting(3);
        PointerPointer<Pointer> arrays = table(this::memory, x, labels);
        PointerPointer<Pointer> infos = table(this::info, x, labels);
        OPS.shuffle(null, arrays, infos, null, null, arrays, infos, null, null, 2, ints(2, -1, 1),
                table(this::rowInfo, x, labels), table(this::rowOffsets, x, labels));
        assertHolds(x, 5, 6, 1, 2, 3, 4);
        assertHolds(labels, 3, 1, 2);
        INDArray[] shuffled = {x.like(), labels.like()};
        OPS.shuffle(null, table(this::handle, x, labels), table(this::handle, shuffled), 2,
                handle(Nd4j.createFromArray(1)), handle(Nd4j.createFromArray(1, 2, -1)));
        assertHolds(shuffled[0], 1, 2, 3, 4, 5, 6);
        assertHolds(shuffled[1], 1, 2, 3);
    }

    @Test
    void arraysAreSummedAndAveraged() {
        INDArray first = floats(1, 2);
        INDArray second = floats(3, 8);
        INDArray z = floats(100, 100);
        PointerPointer<Pointer> both = table(this::memory, first, second);
        OPS.accumulate(null, both, info(first), null, null, memory(z), info(z), null, null, 2, 2);
        assertHolds(z, 104, 110);
        OPS.average(null, both, info(first), null, null, memory(z), info(z), null, null, 2, 2, false);
        assertHolds(Nd4j.hstack(z, second), 2, 5, 3, 8);
        OPS.average(null, both, info(first), null, null, null, null, null, null, 2, 2, true);
        assertHolds(Nd4j.hstack(first, second), 2, 5, 2, 5);
    }

    @Test
    void updatesAreScatteredInOrder() {
        INDArray indices = Nd4j.createFromArray(2, 0, 2);
        INDArray updates = counting(3, 2);
        OPS.scatterUpdate(null, 4, 3, memory(x), rowInfo(x), rowOffsets(x), null, null, null, memory(updates),
                rowInfo(updates), rowOffsets(updates), null, null, null, memory(indices), info(indices), null, null);
        assertHolds(x, 2, 2, 3, 4, 9, 10);
    }

    @Test
    void elementsAreCountedSummedAndConverted() {
        INDArray signed = floats(-3, 0.5f, 2, 0, 1);
        assertEquals(2, OPS.estimateThreshold(null, memory(signed), info(signed), 4, 1));
        IntPointer sums = new IntPointer(3);
        OPS.prescanArrayRecursive(null, sums, ints(4, 5, 6), 3, 0);
        assertEquals(List.of(0, 4, 9), List.of(sums.get(0), sums.get(1), sums.get(2)));
        INDArray bytes = Nd4j.create(DataType.INT8, 5);
        OPS.convertTypes(null, DataTypeEx.FLOAT.ordinal(), memory(signed), 5, DataTypeEx.INT8.ordinal(), memory(bytes));
        assertHolds(bytes, -3, 0, 2, 0, 1);

        LongPointer found = new LongPointer(9);
        OPS.inspectArray(null, memory(signed), info(signed), null, null, found);
        double[] reals = new double[4];
        new DoublePointer(found).get(reals);
        assertArrayEquals(new double[] {-3, 2, 0.1, Math.sqrt(14.2 / 5)}, reals, 1e-9);
        assertArrayEquals(new long[] {1, 3, 1, 0, 0}, Arrays.copyOfRange(read(found, 9), 4, 9));
    }

    @Test
    void aggregatesRunSinglyAndInBatches() {
        INDArray addend = floats(1, 2);
        INDArray sum = floats(10, 10);
        OPS.execAggregate(null, 2, table(this::memory, addend, sum), 2, null, 0, ints(2), 1, null, 0,
                new FloatPointer(3f, 0f), 1, FLOAT);
        assertHolds(sum, 13, 16);
        OPS.execAggregateBatch(null, 2, 2, 2, 0, 0, 0, 1, 1,
                AxpyBatch.of(Float.BYTES, 2, memory(addend), memory(sum), 1, 10), FLOAT);
        assertHolds(sum, 24, 38);
    }

    @Test
    void everyFormOfSortSorts() {
        long[] info = x.shapeInfoJava();
        long[] rows = {1};
        List<Consumer<INDArray>> alongRows = List.of(
                z -> OPS.sortTad(null, memory(z), longs(info), null, null, ints(1), 1, null, null, true),
                z -> OPS.sortTad(null, memory(z), longs(info), null, null, longs(rows), 1, null, null, true),
                z -> OPS.sortTad(null, memory(z), LongBuffer.wrap(info), null, null, LongBuffer.wrap(rows), 1, null,
                        null, true),
                z -> OPS.sortTad(null, memory(z), info, null, null, rows, 1, null, null, true),
                z -> OPS.sortTad(null, handle(z), longs(rows), 1, null, null, true));
        for (Consumer<INDArray> sort : alongRows) {
            INDArray z = x.dup();
            sort.accept(z);
            assertHolds(z, 2, 1, 4, 3, 6, 5);
        }
        OPS.sort(null, memory(x), info(x), null, null, true);
        assertHolds(x, 6, 5, 4, 3, 2, 1);
    }

    @Test
    void everyFormOfPairSortMovesBothArrays() {
        long[] keyInfo = x.shapeInfoJava();
        long[] otherInfo = x.castTo(DataType.INT32).shapeInfoJava();
        long[] columns = {0};
        LongBuffer keyWords = LongBuffer.wrap(keyInfo);
        LongBuffer otherWords = LongBuffer.wrap(otherInfo);
        List<BiConsumer<INDArray, INDArray>> sorts = List.of(
                (keys, other) -> OPS.sortTadByKey(null, memory(keys), longs(keyInfo), null, null, memory(other),
                        longs(otherInfo), null, null, longs(columns), 1, false),
                (keys, other) -> OPS.sortTadByKey(null, memory(keys), keyWords, null, null, memory(other), otherWords,
                        null, null, LongBuffer.wrap(columns), 1, false),
                (keys, other) -> OPS.sortTadByKey(null, memory(keys), keyInfo, null, null, memory(other), otherInfo,
                        null, null, columns, 1, false),
                (keys, other) -> OPS.sortTadByKey(null, handle(keys), handle(other),
                        handle(Nd4j.createFromArray(columns)), false),
                (keys, other) -> OPS.sortTadByValue(null, memory(other), longs(otherInfo), null, null, memory(keys),
                        longs(keyInfo), null, null, longs(columns), 1, false),
                (keys, other) -> OPS.sortTadByValue(null, memory(other), otherWords, null, null, memory(keys), keyWords,
                        null, null, LongBuffer.wrap(columns), 1, false),
                (keys, other) -> OPS.sortTadByValue(null, memory(other), otherInfo, null, null, memory(keys), keyInfo,
                        null, null, columns, 1, false),
                (keys, other) -> OPS.sortTadByValue(null, handle(other), handle(keys),
                        handle(Nd4j.createFromArray(columns)), false));
        for (BiConsumer<INDArray, INDArray> sort : sorts) {
            INDArray keys = floats(9, 2, 7, 2, 8, 1).reshape(3, 2);
            INDArray other = x.castTo(DataType.INT32);
            sort.accept(keys, other);
            assertHolds(keys, 7, 1, 8, 2, 9, 2);
            assertHolds(other, 3, 6, 5, 2, 1, 4);
        }
        OPS.sortByValue(null, handle(x), handle(floats(9, 2, 7, 3, 8, 1).reshape(3, 2)), true);
        assertHolds(x, 1, 5, 3, 4, 2, 6);
    }
}
