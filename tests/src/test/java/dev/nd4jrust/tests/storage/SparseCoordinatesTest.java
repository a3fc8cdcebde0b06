package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.bytedeco.javacpp.LongPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** The methods of {@code NativeOps} on the coordinates of a sparse 3 by 4 matrix. */
final class SparseCoordinatesTest {
    private static final int THROW = 0;
    private static final int WRAP = 1;
    private static final int CLIP = 2;

    private final INDArray dense = Nd4j.create(DataType.FLOAT, 3, 4);
    private final LongPointer shapeInfo = new LongPointer(dense.shapeInfoJava());
    private final NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();

    @Test
    void valuesAreSortedWithTheirCoordinates() {
        INDArray indices = Nd4j.createFromArray(2L, 0L, 0L, 3L, 1L, 2L, 0L, 1L);
        INDArray values = Nd4j.createFromArray(1f, 2f, 3f, 4f);
        nativeOps.sortCooIndices(null, pointer(indices), values.data().addressPointer(), 4, shapeInfo);
        assertArrayEquals(new long[] {0, 1, 0, 3, 1, 2, 2, 0}, indices.toLongVector());
        assertArrayEquals(new float[] {4, 2, 3, 1}, values.toFloatVector());
    }

    @Test
    void anIndexOutsideItsAxisIsWrappedClippedOrRefused() {
        INDArray indices = Nd4j.createFromArray(1L, 2L, 4L, 5L);
        INDArray positions = Nd4j.create(DataType.INT64, 2);
        nativeOps.ravelMultiIndex(null, pointer(indices), pointer(positions), 2, shapeInfo, WRAP);
        assertArrayEquals(new long[] {6, 5}, positions.toLongVector());
        nativeOps.ravelMultiIndex(null, pointer(indices), pointer(positions), 2, shapeInfo, CLIP);
        assertArrayEquals(new long[] {6, 11}, positions.toLongVector());
        assertThrows(RuntimeException.class,
                () -> nativeOps.ravelMultiIndex(null, pointer(indices), pointer(positions), 2, shapeInfo, THROW));
    }

    @Test
    void positionsAreTurnedBackIntoCoordinates() {
        INDArray indices = Nd4j.create(DataType.INT64, 4);
        INDArray positions = Nd4j.createFromArray(6L, 11L);
        nativeOps.unravelIndex(null, pointer(indices), pointer(positions), 2, shapeInfo);
        assertArrayEquals(new long[] {1, 2, 2, 3}, indices.toLongVector());
        positions.putScalar(0, 12);
        assertThrows(RuntimeException.class,
                () -> nativeOps.unravelIndex(null, pointer(indices), pointer(positions), 2, shapeInfo));
    }

    private static LongPointer pointer(INDArray array) {
        return (LongPointer) array.data().addressPointer();
    }
}
