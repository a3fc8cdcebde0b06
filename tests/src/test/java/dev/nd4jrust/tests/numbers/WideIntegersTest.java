package dev.nd4jrust.tests.numbers;

import static dev.nd4jrust.tests.numbers.Calls.ints;
import static dev.nd4jrust.tests.numbers.Calls.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarSubtraction;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.serde.binary.BinarySerde;

/** LONG and UINT64 values that a DOUBLE cannot hold keep every bit. */
final class WideIntegersTest {
    private static final NDBase BASE = new NDBase();

    private final List<DynamicTest> tests = new ArrayList<>();

    /** The offsets from b are those of the array that each case gets. */
    private static INDArray near(DataType type, long b, long... offsets) {
        return Nd4j.createFromArray(Arrays.stream(offsets).map(offset -> b + offset).toArray()).castTo(type);
    }

    /** Gives {@code op} the array (b + 2, b, b + 1) and b, which is past 2^63 in UINT64. */
    private void check(String name, BiFunction<INDArray, Long, INDArray> op, Function<Long, long[]> expected) {
        Map.of(DataType.INT64, (1L << 60) + 1, DataType.UINT64, (1L << 63) + 5).forEach((type, b) ->
                tests.add(dynamicTest(name + " " + type, () -> {
                    Values result = Values.of(op.apply(near(type, b, 2, 0, 1), b));
                    assertArrayEquals(expected.apply(b),
                            IntStream.range(0, result.length()).mapToLong(result::integer).toArray());
                })));
    }

    private void near(String name, BiFunction<INDArray, Long, INDArray> op, long... offsets) {
        check(name, op, b -> Arrays.stream(offsets).map(offset -> b + offset).toArray());
    }

    private void plain(String name, BiFunction<INDArray, Long, INDArray> op, long... values) {
        check(name, op, b -> values);
    }

    private static INDArray at(INDArray x, long position) {
        return x.get(NDArrayIndex.point(position)).dup();
    }

    private static long[] longs(long... values) {
        return values;
    }

    private static INDArray index(int... positions) {
        return Nd4j.createFromArray(positions);
    }

    @TestFactory
    List<DynamicTest> arithmetic() {
        near("add", (x, b) -> x.add(1), 3, 1, 2);
        plain("sub", (x, b) -> x.sub(b), 2, 0, 1);
        plain("rsub", (x, b) -> x.rsub(b + 2), 0, 2, 1);
        near("mul", (x, b) -> x.mul(1), 2, 0, 1);
        near("div", (x, b) -> x.div(1), 2, 0, 1);
        plain("sub of an op object", (x, b) -> Nd4j.exec(new ScalarSubtraction(x, b)), 2, 0, 1);
        plain("fmod", (x, b) -> x.fmod(b), 2, 0, 1);
        plain("fmod by an array", (x, b) -> x.fmod(at(x, 1)), 2, 0, 1);
        plain("remainder", (x, b) -> x.remainder(b), 2, 0, 1);
        plain("floormod", (x, b) -> run("floormod", x, at(x, 1)), 2, 0, 1);
        near("floordiv", (x, b) -> run("floordiv", x, x.ulike().assign(1)), 2, 0, 1);
        near("pow", (x, b) -> Transforms.pow(x, 1), 2, 0, 1);
        near("abs", (x, b) -> Transforms.abs(x), 2, 0, 1);
        near("round", (x, b) -> Transforms.round(x), 2, 0, 1);
        near("neg", (x, b) -> x.neg().neg(), 2, 0, 1);
        near("maximum", (x, b) -> Transforms.max(x, at(x, 2)), 2, 1, 1);
        near("clip", (x, b) -> run("clipbyvalue", x, at(x, 2), at(x, 0)), 2, 1, 1);
        near("row vector", (x, b) -> x.like().reshape(1, 3).addRowVector(x), 2, 0, 1);
        near("biasadd", (x, b) -> run("biasadd", x.like().reshape(1, 3), x), 2, 0, 1);
        near("mergemax", (x, b) -> Nd4j.math().mergeMax(x, x.sub(1)), 2, 0, 1);
        near("mergeadd", (x, b) -> Nd4j.math().mergeAdd(x, x.like()), 2, 0, 1);
        near("matmul", (x, b) -> run("matmul", x.reshape(3, 1), Nd4j.ones(x.dataType(), 1, 1)), 2, 0, 1);
        near("shift", (x, b) -> run("rshift_bits", x, x.like()), 2, 0, 1);
        return tests;
    }

    @TestFactory
    List<DynamicTest> comparisons() {
        plain("eq", (x, b) -> x.eq(b), 0, 1, 0);
        plain("gt", (x, b) -> x.gt(b), 1, 0, 1);
        plain("lte", (x, b) -> x.lte(b + 1), 0, 1, 1);
        plain("gt of a small number", (x, b) -> x.gt(7), 1, 1, 1);
        plain("gt of a negative number", (x, b) -> x.gt(-1.0), 1, 1, 1);
        plain("lt of infinity", (x, b) -> x.lt(Double.POSITIVE_INFINITY), 1, 1, 1);
        plain("less", (x, b) -> run("less", x, at(x, 2)), 0, 1, 0);
        plain("equals", (x, b) -> Nd4j.scalar(x.equals(x.add(1))), 0);
        plain("equals of scalars", (x, b) -> Nd4j.scalar(at(x, 1).equals(at(x, 2))), 0);
        plain("cond", (x, b) -> x.cond(Conditions.equals(b)), 0, 1, 0);
        plain("match", (x, b) -> x.match(b + 1, Conditions.equals()), 0, 0, 1);
        plain("scan", (x, b) -> Nd4j.scalar(x.scan(Conditions.greaterThan(b)).longValue()), 2);
        plain("is_strictly_increasing", (x, b) -> run("is_strictly_increasing", Nd4j.sort(x, true)), 1);
        near("listdiff", (x, b) -> run("listdiff", x, at(x, 2).reshape(1)), 2, 0);
        near("unique", (x, b) -> run("unique", x), 2, 0, 1);
        return tests;
    }

    @TestFactory
    List<DynamicTest> reductions() {
        check("sum", (x, b) -> x.sum(), b -> longs(3 * b + 3));
        check("sumNumber", (x, b) -> Nd4j.scalar(x.sumNumber().longValue()), b -> longs(3 * b + 3));
        check("prod", (x, b) -> x.prod(), b -> longs((b + 2) * b * (b + 1)));
        check("prodNumber", (x, b) -> Nd4j.scalar(x.prodNumber().longValue()), b -> longs((b + 2) * b * (b + 1)));
        check("cumsum", (x, b) -> x.cumsum(0), b -> longs(b + 2, 2 * b + 2, 3 * b + 3));
        near("max", (x, b) -> x.max(), 2);
        near("maxNumber", (x, b) -> Nd4j.scalar(x.maxNumber().longValue()), 2);
        near("minNumber", (x, b) -> Nd4j.scalar(x.minNumber().longValue()), 0);
        near("amaxNumber", (x, b) -> Nd4j.scalar(x.amaxNumber().longValue()), 2);
        near("aminNumber", (x, b) -> Nd4j.scalar(x.aminNumber().longValue()), 0);
        near("reduce_min", (x, b) -> run("reduce_min", x), 0);
        plain("argMin", (x, b) -> Nd4j.argMin(x), 1);
        plain("argMax", (x, b) -> x.neg().argMax(), 1);
        near("sort", (x, b) -> Nd4j.sort(x, true), 0, 1, 2);
        near("top_k", (x, b) -> run("top_k", ints(2), x), 2, 1);
        near("nth_element", (x, b) -> run("nth_element", x, Nd4j.scalar(1)), 1);
        near("segment_max", (x, b) -> BASE.segmentMax(x, index(0, 1, 1)), 2, 1);
        near("unsorted_segment_sum", (x, b) -> BASE.unsortedSegmentSum(x, index(2, 0, 1), 3), 0, 1, 2);
        near("scatter_add", (x, b) -> BASE.scatterAdd(x.like(), index(2, 0, 1), x), 0, 1, 2);
        near("trace", (x, b) -> run("trace", at(x, 1).reshape(1, 1)), 0);
        near("maxpool2d", (x, b) -> run("maxpool2d", ints(1, 3, 1, 1, 0, 0, 1, 1, 0, 0, 0), x.reshape(1, 1, 1, 3)), 2);
        return tests;
    }

    @TestFactory
    List<DynamicTest> creationAndAccess() {
        near("assign", (x, b) -> x.assign(b), 0, 0, 0);
        near("scalar", (x, b) -> Nd4j.scalar(x.dataType(), b), 0);
        near("valueArrayOf", (x, b) -> Nd4j.valueArrayOf(longs(2), b.longValue(), x.dataType()), 0, 0);
        near("create", (x, b) -> Nd4j.create(longs(b, b + 1), longs(2), x.dataType()), 0, 1);
        near("fill", (x, b) -> run("fill", index(2), at(x, 1)), 0, 0);
        near("range", (x, b) -> run("range", at(x, 1), at(x, 0)), 0, 1);
        near("linspace", (x, b) -> Nd4j.linspace(x.dataType(), b.longValue(), 3L, 1L), 0, 1, 2);
        near("pad", (x, b) -> run("pad", ints(0), x, index(1, 0).reshape(1, 2), at(x, 2)), 1, 2, 0, 1);
        near("onehot", (x, b) -> {
            DynamicCustomOp op = new DynamicCustomOp("onehot",
                    new INDArray[] {index(1), Nd4j.scalar(2), at(x, 0), at(x, 1)}, null);
            op.addDArgument(x.dataType());
            return Nd4j.exec(op)[0];
        }, 0, 2);
        near("get by coordinates", (x, b) -> x.reshape(1, 3).get(index(0, 0, 2, 0).reshape(2, 2)), 1, 2);
        near("put by coordinates", (x, b) -> x.reshape(1, 3).put(index(0, 0, 1, 0).reshape(2, 2), x), 0, 2, 1);
        near("putSlice", (x, b) -> x.putSlice(0, at(x, 2)), 1, 0, 1);
        near("getLong", (x, b) -> Nd4j.scalar(x.getLong(2)), 1);
        near("getNumber", (x, b) -> Nd4j.scalar(x.getNumber(2).longValue()), 1);
        near("getNumber by coordinates", (x, b) -> Nd4j.scalar(x.reshape(1, 3).getNumber(0, 2).longValue()), 1);
        near("element", (x, b) -> Nd4j.scalar(((Number) at(x, 2).element()).longValue()), 1);
        near("getScalar", (x, b) -> x.getScalar(2), 1);
        near("put", (x, b) -> x.put(0, at(x, 1)), 0, 0, 1);
        near("put of a number", (x, b) -> x.reshape(1, 3).put(0, 0, b), 0, 0, 1);
        near("put at indices", (x, b) -> x.put(new INDArrayIndex[] {NDArrayIndex.point(0)}, b), 0, 0, 1);
        near("put at listed indices",
                (x, b) -> x.put(new INDArrayIndex[] {NDArrayIndex.indices(0, 2)}, x.ulike().assign(b).get(
                        NDArrayIndex.interval(0, 2))), 0, 0, 0);
        near("putWhere", (x, b) -> x.putWhereWithMask(Nd4j.createFromArray(true, false, false), b), 0, 0, 1);
        near("get by listed indices", (x, b) -> x.get(NDArrayIndex.indices(2, 0)), 1, 2);
        near("get by an array", (x, b) -> x.get(index(2, 0)), 1, 2);
        near("getColumns", (x, b) -> x.reshape(1, 3).getColumns(2, 0), 1, 2);
        near("repeat", (x, b) -> x.repeat(0, 2), 2, 2, 0, 0, 1, 1);
        near("broadcast", (x, b) -> at(x, 1).broadcast(2), 0, 0);
        near("tile", (x, b) -> Nd4j.tile(at(x, 1).reshape(1), 2), 0, 0);
        near("toFlattened", (x, b) -> Nd4j.toFlattened(x), 2, 0, 1);
        near("toLongVector", (x, b) -> Nd4j.createFromArray(x.toLongVector()), 2, 0, 1);
        near("toLongMatrix", (x, b) -> Nd4j.createFromArray(x.reshape(1, 3).toLongMatrix()), 2, 0, 1);
        near("npy", (x, b) -> Nd4j.createFromNpyPointer(Nd4j.convertToNumpy(x)), 2, 0, 1);
        near("BinarySerde", (x, b) -> BinarySerde.toArray(BinarySerde.toByteBuffer(x)), 2, 0, 1);
        near("Java serialisation", (x, b) -> SerializationUtils.clone(x), 2, 0, 1);
        near("toString", (x, b) -> Nd4j.createFromArray(Arrays.stream(x.toString().split("[\\[\\], ]+"))
                .filter(word -> !word.isEmpty()).mapToLong(Long::parseUnsignedLong).toArray()), 2, 0, 1);
        return tests;
    }

    @Test
    void integersThatDifferAreNeverEqual() {
        assertNotEquals(Nd4j.createFromArray(1_000_000, 0), Nd4j.createFromArray(1_000_001, 0));
    }

    @Test
    void aScalarOutsideANarrowTypeIsComparedAsItIs() {
        INDArray bytes = Nd4j.createFromArray(1, 100).castTo(DataType.UINT8);
        assertTrue(bytes.lt(256).all());
        assertTrue(bytes.gt(-1).all());
        assertTrue(Nd4j.createFromArray(0, 1).lt(1L << 32).all());
    }
}
