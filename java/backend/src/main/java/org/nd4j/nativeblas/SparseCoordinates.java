package org.nd4j.nativeblas;

import dev.nd4jrust.exec.NativeOp;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.factory.Nd4j;

/** The coordinates of a sparse array's values, as {@code NativeOps} passes them: {@code count} rows of indices. */
final class SparseCoordinates {
    private static final NativeOp SORT = NativeOp.named("rust.sort_coordinates");
    private static final NativeOp RAVEL = NativeOp.named("rust.ravel_coordinates");
    private static final NativeOp UNRAVEL = NativeOp.named("rust.unravel_positions");

    private final long[] shapeInfo;
    private final long count;
    private final INDArray rows;

    /** {@code denseShapeInfo} describes the array that the coordinates index. */
    SparseCoordinates(LongPointer indices, long count, LongPointer denseShapeInfo) {
        this.count = count;
        int rank = Math.toIntExact(denseShapeInfo.get(0));
        shapeInfo = new long[Shape.shapeInfoLength(rank)];
        denseShapeInfo.get(shapeInfo);
        rows = vector(indices, Math.multiplyExact(count, rank), DataType.INT64).reshape(count, rank);
    }

    void sortWith(Pointer values) {
        INDArray wrapped = vector(values, count, ArrayOptionsHelper.dataType(shapeInfo));
        SORT.call().out(rows).out(wrapped).run();
    }

    void ravelInto(LongPointer positions, int mode) {
        INDArray wrapped = vector(positions, count, DataType.INT64);
        RAVEL.call().in(rows).out(wrapped).ints(mode).ints(Shape.shape(shapeInfo)).ints(Shape.stride(shapeInfo)).run();
    }

    void unravelFrom(LongPointer positions) {
        INDArray wrapped = vector(positions, count, DataType.INT64);
        UNRAVEL.call().in(wrapped).out(rows).ints(Shape.shape(shapeInfo)).ints(Shape.stride(shapeInfo)).run();
    }

    private static INDArray vector(Pointer memory, long length, DataType type) {
        return Nd4j.create(Nd4j.createBuffer(memory, length, type), new long[] {length}, new long[] {1}, 0, 'c', type);
    }
}
