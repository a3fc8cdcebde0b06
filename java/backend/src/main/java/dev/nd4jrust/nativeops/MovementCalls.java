package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.ShapeInfo;
import dev.nd4jrust.compression.Conversions;
import dev.nd4jrust.exec.ArrayStatistics;
import dev.nd4jrust.exec.OpFamily;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.INDArrayStatistics;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/** Joining, splitting, shuffling, averaging and converting arrays, and their statistics. */
@SuppressWarnings("rawtypes")
public abstract class MovementCalls extends NamedOpCalls {
    /** For {@code Nd4jCpu}. */
    protected MovementCalls() {
    }

    @Override
    public void specialConcat(PointerPointer extras, int dimension, int count, PointerPointer parts,
            PointerPointer partInfos, Pointer z, LongPointer zInfo, PointerPointer tadInfos,
            PointerPointer tadOffsets) {
        attempt(() -> Movement.concat(Form.arraysAt(parts, partInfos, count), dimension, Form.read(zInfo).at(z, "z")));
    }

    @Override
    public void pullRows(PointerPointer extras, OpaqueDataBuffer x, LongPointer xInfo, LongPointer xSpecial,
            OpaqueDataBuffer z, LongPointer zInfo, LongPointer zSpecial, long count, LongPointer indices,
            LongPointer xTadInfo, LongPointer xOffsets, LongPointer zTadInfo, LongPointer zOffsets) {
        attempt(() -> {
            Tensors source = new Tensors(array(x, xInfo), Form.read(xTadInfo), xOffsets);
            Tensors target = new Tensors(array(z, zInfo), Form.read(zTadInfo), zOffsets);
            source.pull(CallerMemory.longs(indices, count, "the indices"), target);
        });
    }

    /** Copies the {@code count} vectors along a dimension of a matrix that have these indices. */
    public void pullRows(PointerPointer extras, OpaqueNDArray x, OpaqueNDArray z, long count, OpaqueNDArray indices,
            long dimension) {
        attempt(() -> {
            long[] all = Form.integers(array(indices));
            if (array(x).rank() != 2 || count < 0 || count > all.length) {
                throw new IllegalArgumentException("a matrix and " + count + " indices are needed, but x has shape "
                        + Arrays.toString(array(x).shape()) + " and there are " + all.length);
            }
            int axis = 1 - CallerMemory.index(dimension, 2, "dimension");
            Movement.gather(array(x), axis, Form.indices(Arrays.copyOf(all, (int) count)), array(z));
        });
    }

    @Override
    public void tear(PointerPointer extras, OpaqueDataBuffer x, LongPointer xInfo, LongPointer xSpecial,
            PointerPointer targets, LongPointer targetInfo, LongPointer tadInfo, LongPointer tadOffsets) {
        attempt(() -> new Tensors(array(x, xInfo), Form.read(tadInfo), tadOffsets)
                .tear(targets, Form.read(targetInfo)));
    }

    /** Shuffles each x in place, as libnd4j does whatever z is. */
    @Override
    public void shuffle(PointerPointer extras, PointerPointer x, PointerPointer xInfos, PointerPointer xSpecial,
            PointerPointer xSpecialInfos, PointerPointer z, PointerPointer zInfos, PointerPointer zSpecial,
            PointerPointer zSpecialInfos, int count, IntPointer map, PointerPointer tadInfos,
            PointerPointer tadOffsets) {
        attempt(() -> {
            INDArray[] arrays = Form.arraysAt(x, xInfos, count);
            Pointer[] infos = CallerMemory.pointers(tadInfos, count, "the table of TAD shapes");
            Pointer[] offsets = CallerMemory.pointers(tadOffsets, count, "the table of offsets");
            for (int index = 0; index < count; index++) {
                new Tensors(arrays[index], Form.read(infos[index]), offsets[index]).shuffle(map);
            }
        });
    }

    /** Copies each x to its z, then swaps each tensor along the dimensions with the one that the map names, if any. */
    public void shuffle(PointerPointer extras, PointerPointer x, PointerPointer z, int count, OpaqueNDArray dimensions,
            OpaqueNDArray map) {
        attempt(() -> {
            INDArray[] sources = arrays(x, count);
            INDArray[] targets = arrays(z, count);
            long[] order = Movement.afterSwaps(Form.integers(array(map)));
            for (int index = 0; index < count; index++) {
                Movement.copy(sources[index], targets[index]);
                long[] along = targets[index].rank() <= 1 ? new long[0] : Form.integers(array(dimensions));
                Movement.reorder(targets[index], along, order);
            }
        });
    }

    @Override
    public void average(PointerPointer extras, PointerPointer x, LongPointer xInfo, PointerPointer xSpecial,
            LongPointer xSpecialInfo, Pointer z, LongPointer zInfo, Pointer zSpecial, LongPointer zSpecialInfo,
            int count, long length, boolean propagate) {
        attempt(() -> Movement.average(commonType(xInfo, zInfo), x, count, length, z, propagate));
    }

    @Override
    public void accumulate(PointerPointer extras, PointerPointer x, LongPointer xInfo, PointerPointer xSpecial,
            LongPointer xSpecialInfo, Pointer z, LongPointer zInfo, Pointer zSpecial, LongPointer zSpecialInfo,
            int count, long length) {
        attempt(() -> Movement.accumulate(commonType(xInfo, zInfo), x, count, length, z));
    }

    private static DataType commonType(Pointer xInfo, Pointer zInfo) {
        DataType type = Form.read(xInfo).type;
        if (!Pointer.isNull(zInfo) && Form.read(zInfo).type != type) {
            throw new IllegalArgumentException("x is " + type + ", but z is " + Form.read(zInfo).type);
        }
        return type;
    }

    /** The shape information is that of one tensor. The number of x's tensors is not given, and so not checked. */
    @Override
    public void scatterUpdate(PointerPointer extras, int operation, int count, Pointer x, LongPointer xInfo,
            LongPointer xOffsets, Pointer xSpecial, LongPointer xSpecialInfo, LongPointer xSpecialOffsets, Pointer y,
            LongPointer yInfo, LongPointer yOffsets, Pointer ySpecial, LongPointer ySpecialInfo,
            LongPointer ySpecialOffsets, Pointer indices, LongPointer indicesInfo, Pointer specialIndices,
            LongPointer specialIndicesInfo) {
        attempt(() -> {
            // The pairwise ops that add, subtract, multiply, divide, do the last two reversed, and copy.
            int[] ops = {0, 6, 3, 2, 5, 11, 1};
            int op = ops[CallerMemory.index(operation, ops.length, "operation")];
            long[] rows = Form.integers(Form.read(indicesInfo).at(indices, "the indices"));
            long[] xStarts = CallerMemory.longs(xOffsets, Arrays.stream(rows).max().orElse(-1) + 1, "the offsets of x");
            long[] yStarts = CallerMemory.longs(yOffsets, count, "the offsets of y");
            Form xForm = Form.read(xInfo);
            Form yForm = Form.read(yInfo);
            for (int update = 0; update < count; update++) {
                int row = CallerMemory.index(rows[CallerMemory.index(update, rows.length, "index")], xStarts.length,
                        "row");
                INDArray target = xForm.at(x, xStarts[row], "x");
                new NumberedCall(OpFamily.PAIRWISE_TRANSFORM, op).in(target).in(yForm.at(y, yStarts[update], "y"))
                        .into(target, null);
            }
        });
    }

    /** Writes the sum of the elements before each of {@code count} ints. */
    public void prescanArrayRecursive(PointerPointer extras, IntPointer sums, IntPointer x, int count, int level) {
        attempt(() -> Movement.sumsBefore(
                CallerMemory.vector(x, DataType.INT32, count, "x"),
                        CallerMemory.vector(sums, DataType.INT32, count, "z")));
    }

    /** The types are ordinals of {@code DataTypeEx}. */
    @Override
    public void convertTypes(PointerPointer extras, int sourceType, Pointer source, long count, int targetType,
            Pointer target) {
        attempt(() -> {
            DataTypeEx[] types = DataTypeEx.values();
            DataTypeEx from = types[CallerMemory.index(sourceType, types.length, "type")];
            DataTypeEx to = types[CallerMemory.index(targetType, types.length, "type")];
            Conversions.convert(from, CallerMemory.limited(source, "x"), to, CallerMemory.limited(target, "z"), count);
        });
    }

    @Override
    public int estimateThreshold(PointerPointer extras, Pointer x, LongPointer xInfo, int count, float threshold) {
        return attempt(0, () -> {
            INDArray reached = Form.allocate(DataType.INT32);
            Codecs.countReaching(CallerMemory.vector(x, Form.read(xInfo).type, count, "x"), threshold, reached);
            return reached.data().getInt(0);
        });
    }

    /** Fills libnd4j's {@code DebugInfo}: four doubles, and then five counts. */
    @Override
    public void inspectArray(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer special,
            LongPointer specialInfo, Pointer debugInfo) {
        attempt(() -> {
            INDArrayStatistics found = ArrayStatistics.of(Form.read(xInfo).at(x, "x"));
            LongStream reals = DoubleStream.of(found.getMinValue(), found.getMaxValue(), found.getMeanValue(),
                    found.getStdDevValue()).mapToLong(Double::doubleToRawLongBits);
            LongStream counts = LongStream.of(found.getCountZero(), found.getCountPositive(), found.getCountNegative(),
                    found.getCountInf(), found.getCountNaN());
            CallerMemory.write(LongStream.concat(reals, counts).toArray(), debugInfo, "the debug information");
        });
    }

    /** The ops are those of release 0.9: see {@link Aggregate}. */
    @Override
    public void execAggregate(PointerPointer extras, int op, PointerPointer arrays, int arrayCount,
            PointerPointer shapes, int shapeCount, IntPointer ints, int intCount, PointerPointer lists, int listCount,
            Pointer reals, int realCount, int type) {
        attempt(() -> new Aggregate(ShapeInfo.typeOf(type), arrays, arrayCount, ints, intCount, lists, listCount, reals,
                realCount).run(op));
    }

    @Override
    public void execAggregateBatch(PointerPointer extras, int count, int op, int mostArrays, int mostShapes,
            int mostLists, int mostListLength, int mostInts, int mostReals, Pointer batch, int type) {
        attempt(() -> Aggregate.runBatch(
                ShapeInfo.typeOf(type), count, op, mostArrays, mostLists, mostListLength, mostInts, mostReals, batch));
    }
}
