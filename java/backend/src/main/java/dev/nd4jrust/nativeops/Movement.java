package dev.nd4jrust.nativeops;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The ops that move or sum whole arrays, in the forms that all three interfaces share. */
final class Movement {
    private static final NativeOp CONCAT = NativeOp.named("concat");
    private static final NativeOp FILL = NativeOp.named("rust.fill");
    private static final NativeOp GATHER = NativeOp.named("gather");
    private static final NativeOp MEAN = NativeOp.named("mergeavg");
    private static final NativeOp REORDER = NativeOp.named("rust.reorder");
    private static final NativeOp SORT = NativeOp.named("rust.sort");
    private static final NativeOp SORT_PAIRS = NativeOp.named("rust.sort_pairs");
    private static final NativeOp SUM = NativeOp.named("mergeadd");
    private static final NativeOp SUMS_BEFORE = NativeOp.named("cumsum");

    private Movement() {
    }

    static void copy(INDArray source, INDArray target) {
        NativeOp.COPY.call().in(source).out(Form.writable(target)).run();
    }

    /** Copies as many elements in row-major order, whatever the shapes. */
    static void copyElements(INDArray source, INDArray target) {
        new NumberedCall(OpFamily.TRANSFORM_ANY, 0).in(source).into(target, null);
    }

    static void fill(INDArray target, long value) {
        FILL.call().ints(value).out(target).run();
    }

    static void concat(INDArray[] parts, int dimension, INDArray joined) {
        withInputs(CONCAT, parts).ints(dimension).out(Form.writable(joined)).run();
    }

    static void gather(INDArray source, int axis, INDArray indices, INDArray target) {
        GATHER.call().in(source).in(indices).ints(axis).out(Form.writable(target)).run();
    }

    /** Writes the sum of the elements before each. */
    static void sumsBefore(INDArray vector, INDArray sums) {
        SUMS_BEFORE.call().in(vector).ints(1, 0, 0).out(sums).run();
    }

    static void sort(INDArray array, long[] dimensions, boolean descending) {
        SORT.call().out(array).ints(dimensions).bools(descending).run();
    }

    static void sortPairs(INDArray keys, INDArray values, long[] dimensions, boolean descending) {
        SORT_PAIRS.call().out(keys).out(Form.writable(values)).ints(dimensions).bools(descending).run();
    }

    /**
     * Replaces tensor {@code k} along the dimensions, or element {@code k} if there are none, by {@code sources[k]}.
     */
    static void reorder(INDArray array, long[] dimensions, long[] sources) {
        REORDER.call().in(Form.indices(sources)).ints(dimensions).out(Form.writable(array)).run();
    }

    /** The order that results if each position in turn trades places with its partner, unless that is negative. */
    static long[] afterSwaps(long[] partners) {
        long[] sources = LongStream.range(0, partners.length).toArray();
        for (int position = 0; position < partners.length; position++) {
            if (partners[position] >= 0) {
                int partner = CallerMemory.index(partners[position], partners.length, "position");
                long held = sources[position];
                sources[position] = sources[partner];
                sources[partner] = held;
            }
        }
        return sources;
    }

    /** Adds {@code count} vectors to {@code target}. */
    static void accumulate(DataType type, Pointer vectors, int count, long length, Pointer target) {
        INDArray sum = CallerMemory.vector(target, type, length, "z");
        withInputs(SUM, vectors(type, vectors, count, length)).in(sum).out(sum).run();
    }

    /** Writes the mean of {@code count} vectors to {@code target}, or else the first, and to all if it propagates. */
    static void average(DataType type, Pointer vectors, int count, long length, Pointer target, boolean propagate) {
        INDArray[] parts = vectors(type, vectors, count, length);
        INDArray mean = Pointer.isNull(target) ? parts[0] : CallerMemory.vector(target, type, length, "z");
        withInputs(MEAN, parts).out(mean).run();
        for (int part = 0; propagate && part < count; part++) {
            copy(mean, parts[part]);
        }
    }

    private static INDArray[] vectors(DataType type, Pointer table, int count, long length) {
        CallerMemory.index(0, count, "array");
        return Arrays.stream(CallerMemory.pointers(table, count, "the table of arrays"))
                .map(memory -> CallerMemory.vector(memory, type, length, "x"))
                .toArray(INDArray[]::new);
    }

    private static OpCall withInputs(NativeOp op, INDArray[] inputs) {
        OpCall call = op.call();
        for (INDArray input : inputs) {
            call.in(input);
        }
        return call;
    }
}
