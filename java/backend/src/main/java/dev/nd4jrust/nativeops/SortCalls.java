package dev.nd4jrust.nativeops;

import java.nio.LongBuffer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.OpaqueNDArray;

/** Sorts, and the coordinates of sparse arrays. Ops walk strides, so the TAD arguments are not needed. */
@SuppressWarnings("rawtypes")
public abstract class SortCalls extends MovementCalls {
    /** For {@code Nd4jCpu}. */
    protected SortCalls() {
    }

    @Override
    public void sort(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer special, LongPointer specialInfo,
            boolean descending) {
        attempt(() -> Movement.sort(Form.read(xInfo).at(x, "x"), new long[0], descending));
    }

    /** Sorts all of an array. */
    public void sort(PointerPointer extras, OpaqueNDArray x, boolean descending) {
        attempt(() -> Movement.sort(array(x), new long[0], descending));
    }

    @Override
    public void sortTad(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer special, LongPointer specialInfo,
            IntPointer dimensions, int count, LongPointer tadInfo, LongPointer tadOffsets, boolean descending) {
        attempt(() -> Movement.sort(
                Form.read(xInfo).at(x, "x"), CallerMemory.ints(dimensions, count, "the dimensions"), descending));
    }

    /** Sorts each tensor along 64-bit dimensions. */
    public void sortTad(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer special, LongPointer specialInfo,
            LongPointer dimensions, long count, LongPointer tadInfo, LongPointer tadOffsets, boolean descending) {
        sortStaged(x, xInfo, dimensions, count, descending);
    }

    /** The same, with direct or heap buffers. */
    public void sortTad(PointerPointer extras, Pointer x, LongBuffer xInfo, Pointer special, LongBuffer specialInfo,
            LongBuffer dimensions, long count, LongBuffer tadInfo, LongBuffer tadOffsets, boolean descending) {
        sortStaged(x, xInfo, dimensions, count, descending);
    }

    /** The same, with arrays. */
    public void sortTad(PointerPointer extras, Pointer x, long[] xInfo, Pointer special, long[] specialInfo,
            long[] dimensions, long count, long[] tadInfo, long[] tadOffsets, boolean descending) {
        sortStaged(x, xInfo, dimensions, count, descending);
    }

    /** The same, for an array's handle. */
    public void sortTad(PointerPointer extras, OpaqueNDArray x, LongPointer dimensions, long count, LongPointer tadInfo,
            LongPointer tadOffsets, boolean descending) {
        attempt(() -> Movement.sort(array(x), CallerMemory.longs(dimensions, count, "the dimensions"), descending));
    }

    private static void sortStaged(Pointer x, Object xInfo, Object dimensions, long count, boolean descending) {
        attempt(() -> {
            try (Staging staging = new Staging()) {
                long[] along = CallerMemory.longs(staging.of(dimensions), count, "the dimensions");
                Movement.sort(Form.read(staging.of(xInfo)).at(x, "x"), along, descending);
            }
        });
    }

    /** Sorts each tensor of x along the dimensions stably, and moves the elements of y alike. */
    public void sortTadByKey(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer xSpecial,
            LongPointer xSpecialInfo, Pointer y, LongPointer yInfo, Pointer ySpecial, LongPointer ySpecialInfo,
            LongPointer dimensions, long count, boolean descending) {
        sortPairs(x, xInfo, y, yInfo, dimensions, count, descending);
    }

    /** The same, with direct or heap buffers. */
    public void sortTadByKey(PointerPointer extras, Pointer x, LongBuffer xInfo, Pointer xSpecial,
            LongBuffer xSpecialInfo, Pointer y, LongBuffer yInfo, Pointer ySpecial, LongBuffer ySpecialInfo,
            LongBuffer dimensions, long count, boolean descending) {
        sortPairs(x, xInfo, y, yInfo, dimensions, count, descending);
    }

    /** The same, with arrays. */
    public void sortTadByKey(PointerPointer extras, Pointer x, long[] xInfo, Pointer xSpecial, long[] xSpecialInfo,
            Pointer y, long[] yInfo, Pointer ySpecial, long[] ySpecialInfo, long[] dimensions, long count,
            boolean descending) {
        sortPairs(x, xInfo, y, yInfo, dimensions, count, descending);
    }

    /** The same, for arrays' handles. */
    public void sortTadByKey(PointerPointer extras, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray dimensions,
            boolean descending) {
        attempt(() -> Movement.sortPairs(array(x), array(y), Form.integers(array(dimensions)), descending));
    }

    /** Sorts each tensor of y along the dimensions stably, and moves the elements of x alike. */
    public void sortTadByValue(PointerPointer extras, Pointer x, LongPointer xInfo, Pointer xSpecial,
            LongPointer xSpecialInfo, Pointer y, LongPointer yInfo, Pointer ySpecial, LongPointer ySpecialInfo,
            LongPointer dimensions, long count, boolean descending) {
        sortPairs(y, yInfo, x, xInfo, dimensions, count, descending);
    }

    /** The same, with direct or heap buffers. */
    public void sortTadByValue(PointerPointer extras, Pointer x, LongBuffer xInfo, Pointer xSpecial,
            LongBuffer xSpecialInfo, Pointer y, LongBuffer yInfo, Pointer ySpecial, LongBuffer ySpecialInfo,
            LongBuffer dimensions, long count, boolean descending) {
        sortPairs(y, yInfo, x, xInfo, dimensions, count, descending);
    }

    /** The same, with arrays. */
    public void sortTadByValue(PointerPointer extras, Pointer x, long[] xInfo, Pointer xSpecial, long[] xSpecialInfo,
            Pointer y, long[] yInfo, Pointer ySpecial, long[] ySpecialInfo, long[] dimensions, long count,
            boolean descending) {
        sortPairs(y, yInfo, x, xInfo, dimensions, count, descending);
    }

    /** The same, for arrays' handles. */
    public void sortTadByValue(PointerPointer extras, OpaqueNDArray x, OpaqueNDArray y, OpaqueNDArray dimensions,
            boolean descending) {
        attempt(() -> Movement.sortPairs(array(y), array(x), Form.integers(array(dimensions)), descending));
    }

    /** Sorts all of y stably, and moves the elements of x alike. */
    public void sortByValue(PointerPointer extras, OpaqueNDArray x, OpaqueNDArray y, boolean descending) {
        attempt(() -> Movement.sortPairs(array(y), array(x), new long[0], descending));
    }

    private static void sortPairs(Pointer keys, Object keyInfo, Pointer values, Object valueInfo, Object dimensions,
            long count, boolean descending) {
        attempt(() -> {
            try (Staging staging = new Staging()) {
                INDArray sorted = Form.read(staging.of(keyInfo)).at(keys, "the array to sort");
                INDArray moved = Form.read(staging.of(valueInfo)).at(values, "the array to move");
                long[] along = CallerMemory.longs(staging.of(dimensions), count, "the dimensions");
                Movement.sortPairs(sorted, moved, along, descending);
            }
        });
    }

    @Override
    public void sortCooIndices(PointerPointer extras, LongPointer indices, Pointer values, long count,
            LongPointer info) {
        attempt(() -> {
            Form dense = Form.read(info);
            INDArray rows = SparseCoordinates.rows(indices, DataType.INT64, count, dense.shape.length);
            SparseCoordinates.sort(rows, CallerMemory.vector(values, dense.type, count, "the values"));
        });
    }

    /** Throws on failure, as nd4j-native's does. */
    @Override
    public void ravelMultiIndex(PointerPointer extras, LongPointer indices, LongPointer positions, long count,
            LongPointer info, int mode) {
        SparseCoordinates.ravel(indices, positions, count, Form.read(info), mode);
    }

    /** Throws on failure, as nd4j-native's does. */
    @Override
    public void unravelIndex(PointerPointer extras, LongPointer indices, LongPointer positions, long count,
            LongPointer info) {
        SparseCoordinates.unravel(indices, positions, count, Form.read(info));
    }
}
