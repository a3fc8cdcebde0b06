package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.Strides;
import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.compression.Conversions;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * One call of a per-type method of release 0.9. The generated overloads pass their memory on as it is: each
 * {@code Object} here is a pointer, a NIO buffer or an array, and each {@code info} is 32-bit shape information.
 */
final class TypedCall implements AutoCloseable {
    /** The ordinals of release 0.9's {@code Op.Type}. */
    private static final int SCALAR_TYPE = 0;
    private static final int TRANSFORM_TYPE = 1;
    private static final int PAIRWISE_TYPE = 2;
    private static final int REDUCE_TYPE = 5;

    private static final int LINSPACE = 4;
    private static final int RANDOM_OPS = 10;

    private final Staging staging = new Staging();
    private final DataType type;

    TypedCall(DataType type) {
        this.type = type;
    }

    @Override
    public void close() {
        staging.close();
    }

    private Form form(Object info) {
        return Form.readNarrow(staging.of(info), type);
    }

    private INDArray array(Object memory, Object info) {
        return form(info).at(staging.of(memory), "an array");
    }

    private INDArray strided(Object memory, long stride, long length) {
        return Form.of(type, new long[] {length}, new long[] {stride}, 'c').at(staging.of(memory), "an array");
    }

    private long[] ints(Object memory, long count) {
        return CallerMemory.ints(staging.of(memory), count, "a list of integers");
    }

    private INDArray scalar(double value) {
        return Form.packed(type).on(Buffers.of(new double[] {value}, type, null), 0);
    }

    private void run(OldOps ops, int op, INDArray x, INDArray y, INDArray z, Object parameters, long... dimensions) {
        ops.run(op, new OldOps.Operands(x, y, z, staging.of(parameters), dimensions));
    }

    /** Gives {@code write} an array of one element, and returns that element. */
    private double value(Consumer<INDArray> write) {
        INDArray result = Form.allocate(type == DataType.FLOAT16 ? DataType.FLOAT : type);
        write.accept(result);
        return result.data().getDouble(0);
    }

    /** The memory up to the last of these positions. */
    private INDArray reaching(Object memory, long[] positions) {
        Arrays.stream(positions).forEach(position -> CallerMemory.index(position, Integer.MAX_VALUE, "position"));
        return strided(memory, 1, Arrays.stream(positions).max().orElse(-1) + 1);
    }

    private INDArray gathered(Object memory, Object indices, long count) {
        long[] positions = ints(indices, count);
        INDArray elements = Form.allocate(type, count);
        Movement.gather(reaching(memory, positions), 0, Form.indices(positions), elements);
        return elements;
    }

    /** Runs an op on x's elements at some positions, and stores the results at others of z. */
    private void runIndexed(OldOps ops, int op, INDArray x, INDArray y, Object z, Object indices, Object parameters) {
        long[] positions = ints(indices, x.length());
        INDArray target = reaching(z, positions);
        run(ops, op, x, y, x, parameters);
        NativeOp.named("scatter_upd").call().in(target).in(Form.indices(positions)).in(x).out(target).run();
    }

    void transform(int op, Object x, Object xInfo, Object z, Object zInfo, Object parameters) {
        run(OldOps.TRANSFORM, op, array(x, xInfo), null, array(z, zInfo), parameters);
    }

    void transformStrided(int op, Object x, int xStride, Object z, int zStride, Object parameters, long count) {
        run(OldOps.TRANSFORM, op, strided(x, xStride, count), null, strided(z, zStride, count), parameters);
    }

    void transformIndexed(int op, Object x, Object xInfo, Object z, Object parameters, Object xIndices,
            Object zIndices) {
        runIndexed(OldOps.TRANSFORM, op, gathered(x, xIndices, form(xInfo).count()), null, z, zIndices, parameters);
    }

    void pairwise(int op, Object x, Object xInfo, Object y, Object yInfo, Object z, Object zInfo, Object parameters) {
        run(OldOps.PAIRWISE, op, array(x, xInfo), array(y, yInfo), array(z, zInfo), parameters);
    }

    void pairwiseStrided(int op, Object x, int xStride, Object y, int yStride, Object z, int zStride, Object parameters,
            long count) {
        run(OldOps.PAIRWISE, op, strided(x, xStride, count), strided(y, yStride, count), strided(z, zStride, count),
                parameters);
    }

    void pairwiseIndexed(int op, Object x, Object xInfo, Object y, Object z, Object parameters, Object xIndices,
            Object yIndices, Object zIndices) {
        long count = form(xInfo).count();
        runIndexed(OldOps.PAIRWISE, op, gathered(x, xIndices, count), gathered(y, yIndices, count), z, zIndices,
                parameters);
    }

    void withScalar(int op, Object x, Object xInfo, Object z, Object zInfo, double scalar, Object parameters) {
        run(OldOps.SCALAR, op, array(x, xInfo), scalar(scalar), array(z, zInfo), parameters);
    }

    void withScalarStrided(int op, Object x, int xStride, Object z, int zStride, double scalar, Object parameters,
            long count) {
        run(OldOps.SCALAR, op, strided(x, xStride, count), scalar(scalar), strided(z, zStride, count), parameters);
    }

    void withScalarIndexed(int op, Object x, Object xInfo, Object z, double scalar, Object parameters, Object xIndices,
            Object zIndices) {
        runIndexed(OldOps.SCALAR, op, gathered(x, xIndices, form(xInfo).count()), scalar(scalar), z, zIndices,
                parameters);
    }

    void withScalars(int op, Object x, Object xInfo, Object z, Object zInfo, Object scalars, Object parameters,
            Object dimensions, int count) {
        long[] along = ints(dimensions, count);
        Form form = form(xInfo);
        long tensors = form.count() / Math.max(TadPack.tensorForm(form, TadPack.keptAxes(form, along)).count(), 1);
        run(OldOps.SCALAR, op, array(x, xInfo), strided(scalars, 1, tensors), array(z, zInfo), parameters, along);
    }

    void broadcast(int op, Object x, Object xInfo, Object y, Object yInfo, Object z, Object zInfo, Object dimensions,
            int count) {
        run(OldOps.BROADCAST, op, array(x, xInfo), array(y, yInfo), array(z, zInfo), null, ints(dimensions, count));
    }

    void reduce(int op, Object x, Object xInfo, Object parameters, Object z, Object zInfo) {
        reduce(op, x, xInfo, parameters, z, zInfo, null, 0);
    }

    void reduce(int op, Object x, Object xInfo, Object parameters, Object z, Object zInfo, Object dimensions,
            int count) {
        INDArray result = array(z, zInfo);
        run(OldOps.REDUCE, op, array(x, xInfo), null, result, parameters, along(result, dimensions, count));
    }

    /** Release 0.9 reduces everything if the result has one element, whatever the dimensions. */
    private long[] along(INDArray result, Object dimensions, int count) {
        return ints(dimensions, result.length() == 1 ? 0 : count);
    }

    double reduceToValue(int op, Object x, Object xInfo, Object parameters) {
        return value(z -> run(OldOps.REDUCE, op, array(x, xInfo), null, z, parameters));
    }

    void index(int op, Object x, Object xInfo, Object parameters, Object z, Object zInfo, Object dimensions,
            int count) {
        INDArray result = array(z, zInfo);
        run(OldOps.INDEX_REDUCE, op, array(x, xInfo), null, result, parameters, along(result, dimensions, count));
    }

    double indexToValue(int op, Object x, Object xInfo, Object parameters) {
        return value(z -> run(OldOps.INDEX_REDUCE, op, array(x, xInfo), null, z, parameters));
    }

    void compare(int op, Object x, Object xInfo, Object parameters, Object y, Object yInfo, Object z, Object zInfo) {
        compare(op, x, xInfo, parameters, y, yInfo, z, zInfo, null, 0);
    }

    void compare(int op, Object x, Object xInfo, Object parameters, Object y, Object yInfo, Object z, Object zInfo,
            Object dimensions, int count) {
        INDArray result = array(z, zInfo);
        run(OldOps.REDUCE3, op, array(x, xInfo), array(y, yInfo), result, parameters, along(result, dimensions, count));
    }

    double compareToValue(int op, Object x, Object xInfo, Object parameters, Object y, Object yInfo) {
        INDArray result = Form.allocate(type);
        run(OldOps.REDUCE3, op, array(x, xInfo), array(y, yInfo), result, parameters);
        return result.data().getDouble(0);
    }

    void compareAll(int op, Object x, Object xInfo, Object parameters, Object y, Object yInfo, Object z, Object zInfo,
            Object dimensions, int count) {
        NumberedCall call = new NumberedCall(OpFamily.REDUCE3, op).in(array(x, xInfo)).in(array(y, yInfo));
        call.along(ints(dimensions, count)).flag(true).into(array(z, zInfo), staging.of(parameters));
    }

    void spread(int op, Object x, Object xInfo, Object z, Object zInfo, boolean biasCorrected) {
        spread(op, x, xInfo, z, zInfo, null, 0, biasCorrected);
    }

    void spread(int op, Object x, Object xInfo, Object z, Object zInfo, Object dimensions, int count,
            boolean biasCorrected) {
        INDArray result = array(z, zInfo);
        NumberedCall call = new NumberedCall(OpFamily.SUMMARY_STATS, op).in(array(x, xInfo));
        call.along(along(result, dimensions, count)).flag(biasCorrected).into(result, null);
    }

    double spreadToValue(int op, Object x, Object xInfo, boolean biasCorrected) {
        return value(z -> new NumberedCall(OpFamily.SUMMARY_STATS, op).in(array(x, xInfo)).flag(biasCorrected)
                .into(z, null));
    }

    void random(int op, Pointer generator, Object z, Object zInfo, Object parameters) {
        draw(op, generator, array(z, zInfo), parameters);
    }

    void random(int op, Pointer generator, Object x, Object xInfo, Object z, Object zInfo, Object parameters) {
        draw(op, generator, array(z, zInfo), parameters, array(x, xInfo));
    }

    void random(int op, Pointer generator, Object x, Object xInfo, Object y, Object yInfo, Object z, Object zInfo,
            Object parameters) {
        draw(op, generator, array(z, zInfo), parameters, array(x, xInfo), array(y, yInfo));
    }

    private void draw(int op, Pointer generator, INDArray z, Object parameters, INDArray... inputs) {
        if (CallerMemory.index(op, RANDOM_OPS, "random op") == LINSPACE) {
            // It had no step then.
            double[] ends = CallerMemory.reals(staging.of(parameters), type, 2, "the extra arguments");
            OpFamily.RANDOM.op(op).call().reals(ends).out(z).run();
            return;
        }
        NumberedCall call = new NumberedCall(OpFamily.RANDOM, op).drawingFrom(generator);
        Arrays.stream(inputs).forEach(call::in);
        call.into(z, staging.of(parameters));
    }

    void metaStrided(int typeA, int opA, int typeB, int opB, long count, Object x, int xStride, Object y, int yStride,
            Object z, int zStride, Object parametersA, Object parametersB, double scalarA, double scalarB) {
        Supplier<INDArray> other = () -> strided(y, yStride, count);
        INDArray between = Form.allocate(type, count);
        stage(typeA, opA, strided(x, xStride, count), other, between, parametersA, scalarA);
        stage(typeB, opB, between, other, strided(z, zStride, count), parametersB, scalarB);
    }

    void meta(int typeA, int opA, int typeB, int opB, Object x, Object xInfo, Object y, Object yInfo, Object z,
            Object zInfo, Object parametersA, Object parametersB, double scalarA, double scalarB) {
        metaReduce(typeA, opA, typeB, opB, x, xInfo, y, yInfo, z, zInfo, null, 0, parametersA, parametersB, scalarA,
                scalarB);
    }

    void metaReduce(int typeA, int opA, int typeB, int opB, Object x, Object xInfo, Object y, Object yInfo, Object z,
            Object zInfo, Object dimensions, int count, Object parametersA, Object parametersB, double scalarA,
            double scalarB) {
        INDArray between = Form.allocate(type, form(xInfo).shape);
        INDArray result = array(z, zInfo);
        stage(typeA, opA, array(x, xInfo), () -> array(y, yInfo), between, parametersA, scalarA);
        if (typeB == REDUCE_TYPE) {
            run(OldOps.REDUCE, opB, between, null, result, parametersB, along(result, dimensions, count));
        } else {
            stage(typeB, opB, between, () -> array(y, yInfo), result, parametersB, scalarB);
        }
    }

    /** One of a meta op's two ops. Only a pairwise one needs y. */
    private void stage(int opType, int op, INDArray x, Supplier<INDArray> y, INDArray z, Object parameters,
            double scalar) {
        if (opType == SCALAR_TYPE) {
            run(OldOps.SCALAR, op, x, scalar(scalar), z, parameters);
        } else if (opType == TRANSFORM_TYPE) {
            run(OldOps.TRANSFORM, op, x, null, z, parameters);
        } else if (opType == PAIRWISE_TYPE) {
            run(OldOps.PAIRWISE, op, x, y.get(), z, parameters);
        } else {
            throw new IllegalArgumentException("A meta op cannot have an op of type " + opType + " in this place");
        }
    }

    void aggregate(int op, Object arrays, int arrayCount, Object ints, int intCount, Object lists, int listCount,
            Object reals, int realCount) {
        new Aggregate(type, staging.table(arrays), arrayCount, staging.of(ints), intCount, staging.table(lists),
                listCount, staging.of(reals), realCount).run(op);
    }

    void aggregateBatch(int count, int op, int mostArrays, int mostLists, int mostListLength, int mostInts,
            int mostReals, Pointer batch) {
        Aggregate.runBatch(type, count, op, mostArrays, mostLists, mostListLength, mostInts, mostReals, batch);
    }

    void flatten(int offset, char order, Object z, Object zInfo, Object x, Object xInfo) {
        INDArray source = array(x, xInfo);
        INDArray vector = array(z, zInfo);
        long step = vector.elementWiseStride();
        if (step == 0) {
            throw new IllegalArgumentException("z must be a vector, but has shape " + Arrays.toString(vector.shape()));
        }
        long[] strides = Arrays.stream(Strides.packed(source.shape(), order)).map(stride -> stride * step).toArray();
        Movement.copy(source, Form.of(type, source.shape(), strides, order).on(vector.data(), offset * step));
    }

    private INDArray[] arrays(Pointer memoryTable, Pointer infoTable, int count) {
        Pointer[] memory = CallerMemory.pointers(memoryTable, count, "the table of arrays");
        Pointer[] infos = CallerMemory.pointers(infoTable, count, "the table of shapes");
        return IntStream.range(0, count).mapToObj(index -> array(memory[index], infos[index])).toArray(INDArray[]::new);
    }

    void concat(int dimension, int count, Pointer parts, Pointer partInfos, Object z, Object zInfo) {
        Movement.concat(arrays(parts, partInfos, count), dimension, array(z, zInfo));
    }

    private Tensors tensors(INDArray array, Object tadInfo, Object offsets) {
        return new Tensors(array, form(tadInfo), staging.of(offsets));
    }

    void pullRows(Object x, Object xInfo, Object z, Object zInfo, int count, Object indices, Object xTadInfo,
            Object xOffsets, Object zTadInfo, Object zOffsets) {
        Tensors target = tensors(array(z, zInfo), zTadInfo, zOffsets);
        tensors(array(x, xInfo), xTadInfo, xOffsets).pull(ints(indices, count), target);
    }

    void tear(Object x, Object xInfo, Pointer targets, Object targetInfo, Object tadInfo, Object offsets) {
        tensors(array(x, xInfo), tadInfo, offsets).tear(targets, form(targetInfo));
    }

    void shuffle(Pointer x, Pointer xInfos, int count, Object map, Pointer tadInfos, Pointer tadOffsets) {
        INDArray[] arrays = arrays(x, xInfos, count);
        Pointer[] infos = CallerMemory.pointers(tadInfos, count, "the table of TAD shapes");
        Pointer[] offsets = CallerMemory.pointers(tadOffsets, count, "the table of offsets");
        for (int index = 0; index < count; index++) {
            tensors(arrays[index], infos[index], offsets[index]).shuffle(staging.of(map));
        }
    }

    void average(Pointer x, Object z, int count, long length, boolean propagate) {
        Movement.average(type, x, count, length, staging.of(z), propagate);
    }

    void accumulate(Pointer x, Object z, int count, long length) {
        Movement.accumulate(type, x, count, length, staging.of(z));
    }

    void sort(Object x, Object xInfo, boolean descending) {
        sort(x, xInfo, null, 0, descending);
    }

    void sort(Object x, Object xInfo, Object dimensions, int count, boolean descending) {
        Movement.sort(array(x, xInfo), ints(dimensions, count), descending);
    }

    void sortCoordinates(Object indices, Object values, long count, int rank) {
        SparseCoordinates.sort(SparseCoordinates.rows(staging.of(indices), DataType.INT32, count, rank),
                strided(values, 1, count));
    }

    long encodeBitmap(Object x, long length, Object message, float threshold) {
        return Codecs.encodeBitmap(strided(x, 1, length), staging.of(message), threshold);
    }

    void decodeBitmap(Pointer message, long length, Object z) {
        Codecs.decodeBitmap(message, strided(z, 1, length));
    }

    void countBlocks(Object x, long length, Object counts, float threshold) {
        Codecs.countBlocks(type, staging.of(x), length, staging.of(counts), threshold);
    }

    void sumBlocks(Object counts, long blocks, Object offsets) {
        Form form = Form.packed(DataType.INT32, blocks);
        Movement.sumsBefore(form.at(staging.of(counts), 1, "the counts"), form.at(staging.of(offsets), "the offsets"));
    }

    void encodeThreshold(Object x, long length, Object message) {
        Conversions.convert(codecType(), limited(x), DataTypeEx.THRESHOLD, limited(message), length);
    }

    void decodeThreshold(Pointer message, long length, Object z) {
        Conversions.convert(DataTypeEx.THRESHOLD, limited(message), codecType(), limited(z), length);
    }

    private Pointer limited(Object memory) {
        return CallerMemory.limited(staging.of(memory), "an array");
    }

    private DataTypeEx codecType() {
        return type == DataType.FLOAT16 ? DataTypeEx.FLOAT16 : DataTypeEx.valueOf(type.name());
    }
}
