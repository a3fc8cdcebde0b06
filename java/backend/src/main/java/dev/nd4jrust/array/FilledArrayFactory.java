package dev.nd4jrust.array;

import static dev.nd4jrust.array.BufferedArray.widen;
import static dev.nd4jrust.array.NDArrays.currentWorkspace;

import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.buffer.StringsBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.nd4j.common.util.ArrayUtil;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** The array factory's overloads that copy the caller's values. */
abstract class FilledArrayFactory extends ShapedArrayFactory {
    FilledArrayFactory(DataType type, char order) {
        super(type, order);
    }

    private static INDArray floats(float[] data, long[] shape, long[] stride, long offset, char order) {
        return NDArrays.view(Buffers.of(data, DataType.FLOAT, currentWorkspace()), offset, shape, stride, order);
    }

    private static INDArray doubles(double[] data, long[] shape, long[] stride, long offset, char order) {
        return NDArrays.view(Buffers.of(data, DataType.DOUBLE, currentWorkspace()), offset, shape, stride, order);
    }

    @Override
    public INDArray create(double[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            double[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            float[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(long[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            long[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(int[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            int[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(short[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            short[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(byte[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            byte[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(boolean[] data, long[] shape, long[] stride, DataType type, MemoryWorkspace workspace) {
        return create(data, shape, stride, order, type, workspace);
    }

    @Override
    public INDArray create(
            boolean[] data, long[] shape, long[] stride, char ordering, DataType type, MemoryWorkspace workspace) {
        return NDArrays.view(Buffers.of(data, type, workspace), 0, shape, stride, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long[] stride, long offset, char ordering) {
        return floats(data, shape, stride, offset, ordering);
    }

    @Override
    public INDArray create(float[] data, int[] shape, int[] stride, long offset, char ordering) {
        return floats(data, widen(shape), widen(stride), offset, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long[] stride, long offset) {
        return floats(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(float[] data, int[] shape, int[] stride, long offset) {
        return create(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long offset, Character ordering) {
        return floats(data, shape, Strides.packed(shape, ordering), offset, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, char ordering) {
        return floats(data, shape, Strides.packed(shape, ordering), 0, ordering);
    }

    @Override
    public INDArray create(float[] data, int[] shape, char ordering) {
        return create(data, widen(shape), ordering);
    }

    @Override
    public INDArray create(float[] data, int[] shape, long offset) {
        return floats(data, widen(shape), Strides.packed(widen(shape), order), offset, order);
    }

    @Override
    public INDArray create(float[][] rows) {
        return create(rows, order);
    }

    @Override
    public INDArray create(float[][] rows, char ordering) {
        long[] shape = matrixShape(rows.length, row -> rows[row].length);
        return create(ordering == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows), shape, ordering);
    }

    @Override
    public INDArray create(double[] data, long[] shape, long[] stride, long offset, char ordering) {
        return doubles(data, shape, stride, offset, ordering);
    }

    @Override
    public INDArray create(double[] data, int[] shape, int[] stride, long offset, char ordering) {
        return doubles(data, widen(shape), widen(stride), offset, ordering);
    }

    @Override
    public INDArray create(double[] data, long[] shape, long[] stride, long offset) {
        return doubles(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(double[] data, int[] shape, int[] stride, long offset) {
        return create(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(double[] data, long[] shape, long offset, Character ordering) {
        return doubles(data, shape, Strides.packed(shape, ordering), offset, ordering);
    }

    @Override
    public INDArray create(double[] data, long[] shape, char ordering) {
        return doubles(data, shape, Strides.packed(shape, ordering), 0, ordering);
    }

    @Override
    public INDArray create(double[] data, int[] shape, char ordering) {
        return create(data, widen(shape), ordering);
    }

    @Override
    public INDArray create(double[] data, int[] shape, long offset) {
        return doubles(data, widen(shape), Strides.packed(widen(shape), order), offset, order);
    }

    @Override
    public INDArray create(double[][] rows) {
        return create(rows, order);
    }

    @Override
    public INDArray create(double[][] rows, char ordering) {
        long[] shape = matrixShape(rows.length, row -> rows[row].length);
        return create(ordering == 'f' ? ArrayUtil.flattenF(rows) : ArrayUtil.flatten(rows), shape, ordering);
    }

    private static long[] matrixShape(int rows, IntUnaryOperator lengthOfRow) {
        int columns = rows == 0 ? 0 : lengthOfRow.applyAsInt(0);
        for (int row = 1; row < rows; row++) {
            if (lengthOfRow.applyAsInt(row) != columns) {
                throw new IllegalStateException(
                        "Row " + row + " has " + lengthOfRow.applyAsInt(row) + " columns, but row 0 has " + columns);
            }
        }
        return new long[] {rows, columns};
    }

    @Override
    public INDArray create(float[] data, int[] shape, long offset, Character ordering) {
        return create(data, widen(shape), offset, ordering);
    }

    @Override
    public INDArray create(float[] data, long rows, long columns, int[] stride, long offset, char ordering) {
        return floats(data, new long[] {rows, columns}, widen(stride), offset, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long[] stride, char ordering, long offset) {
        return floats(data, shape, stride, offset, ordering);
    }

    @Override
    public INDArray create(float[] data, long[] shape, long[] stride, char ordering, DataType type) {
        return create(data, shape, stride, ordering, type, currentWorkspace());
    }

    @Override
    public INDArray create(Collection<String> strings, long[] shape, char ordering) {
        if (strings.size() != Strides.count(shape)) {
            throw new ND4JIllegalStateException(strings.size() + " strings do not fit shape " + Arrays.toString(shape));
        }
        INDArray array = NDArrays.uninitialized(DataType.UTF8, shape, ordering);
        long index = 0;
        for (String string : strings) {
            ((StringsBuffer) array.data()).putString(index++, Objects.requireNonNull(string, "A string is null"));
        }
        return array;
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape, char ordering) {
        INDArray array = NDArrays.uninitialized(slices.get(0).dataType(), shape, ordering);
        if (slices.get(0).isScalar()) {
            for (int i = 0; i < array.length(); i++) {
                array.put(i, slices.get(i));
            }
        } else {
            for (int i = 0; i < array.slices(); i++) {
                array.putSlice(i, slices.get(i));
            }
        }
        return array;
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape, char ordering) {
        return create(slices, widen(shape), ordering);
    }

    @Override
    public INDArray create(List<INDArray> slices, long[] shape) {
        return create(slices, shape, order);
    }

    @Override
    public INDArray create(List<INDArray> slices, int[] shape) {
        return create(slices, shape, order);
    }
}
