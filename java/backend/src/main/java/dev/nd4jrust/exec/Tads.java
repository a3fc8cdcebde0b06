package dev.nd4jrust.exec;

import java.util.Arrays;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.TadPack;
import org.nd4j.linalg.cache.TADManager;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Describes an array's tensors along dimensions (TADs): the layout that they share, and the offset of each. Ops walk
 * strides and never ask, so nothing is cached.
 */
public final class Tads implements TADManager {
    Tads() {
    }

    static TadPack pack(INDArray array, int[] dimensions) {
        int[] kept = Shape.normalizeAxis(array.rank(), dimensions);
        if (Shape.isWholeArray(array.rank(), kept)) {
            return new TadPack(array.shapeInfoDataBuffer(), Nd4j.createBufferDetached(new long[] {1}, DataType.INT64));
        }
        long[] offsets = offsets(array.shape(), array.stride(), kept);
        DataBuffer offsetBuffer = Nd4j.createBufferDetached(new long[] {offsets.length}, DataType.INT64);
        offsetBuffer.setData(offsets);
        return new TadPack(array.tensorAlongDimension(0, kept).shapeInfoDataBuffer(), offsetBuffer);
    }

    /** Returns the offset of each tensor whose axes are {@code kept}, which is sorted. */
    public static long[] offsets(long[] shape, long[] strides, int[] kept) {
        long[] offsets = {0};
        for (int axis = 0; axis < shape.length; axis++) {
            if (Arrays.binarySearch(kept, axis) < 0) {
                offsets = repeat(offsets, shape[axis], strides[axis]);
            }
        }
        return offsets;
    }

    /** Follows each offset with its steps along one more axis. */
    private static long[] repeat(long[] offsets, long size, long stride) {
        long[] repeated = new long[Math.toIntExact(offsets.length * size)];
        Arrays.setAll(repeated, index -> offsets[(int) (index / size)] + index % size * stride);
        return repeated;
    }

    @Override
    public Pair<DataBuffer, DataBuffer> getTADOnlyShapeInfo(INDArray array, int... dimensions) {
        TadPack pack = pack(array, dimensions);
        return new Pair<>(pack.getTadShapeInfo(), pack.getTadOffsets());
    }

    @Override
    public void purgeBuffers() {
    }

    @Override
    public long getCachedBytes() {
        return 0;
    }
}
