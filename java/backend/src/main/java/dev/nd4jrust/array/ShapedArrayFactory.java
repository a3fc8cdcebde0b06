package dev.nd4jrust.array;

import static dev.nd4jrust.array.BufferedArray.widen;

import dev.nd4jrust.buffer.BaseBuffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.BaseNDArrayFactory;
import org.nd4j.linalg.factory.Nd4j;

/** The array factory's overloads that take a shape, and either allocate for it or view the caller's buffer. */
abstract class ShapedArrayFactory extends BaseNDArrayFactory {
    ShapedArrayFactory(DataType type, char order) {
        super(type, order);
    }

    @Override
    public INDArray empty(DataType type) {
        return NDArrays.empty(type);
    }

    @Override
    public INDArray create(DataType type, long[] shape, char ordering, MemoryWorkspace workspace) {
        return NDArrays.allocate(type, shape, ordering, true, workspace);
    }

    @Override
    public INDArray create(int[] shape, DataType type, MemoryWorkspace workspace) {
        return create(type, widen(shape), order, workspace);
    }

    @Override
    public INDArray create(long[] shape, char ordering) {
        return NDArrays.zeros(Nd4j.dataType(), shape, ordering);
    }

    @Override
    public INDArray create(int[] shape, char ordering) {
        return create(widen(shape), ordering);
    }

    @Override
    public INDArray create(long[] shape) {
        return create(shape, order);
    }

    @Override
    public INDArray create(DataType type, long[] shape, long[] stride, char ordering, MemoryWorkspace workspace) {
        return NDArrays.allocate(type, shape, stride, 0, ordering, workspace);
    }

    @Override
    public INDArray create(long[] shape, long[] stride, long offset, char ordering) {
        return NDArrays.allocate(Nd4j.dataType(), shape, stride, offset, ordering, NDArrays.currentWorkspace());
    }

    @Override
    public INDArray create(int[] shape, int[] stride, long offset, char ordering) {
        return create(widen(shape), widen(stride), offset, ordering);
    }

    @Override
    public INDArray create(long[] shape, long[] stride, long offset) {
        return create(shape, stride, offset, order);
    }

    @Override
    public INDArray create(int[] shape, int[] stride, long offset) {
        return create(shape, stride, offset, order);
    }

    @Override
    public INDArray create(long rows, long columns, long[] stride, long offset) {
        return create(new long[] {rows, columns}, stride, offset);
    }

    @Override
    public INDArray create(long rows, long columns, int[] stride, long offset) {
        return create(rows, columns, widen(stride), offset);
    }

    /** Returns a view of a larger array, with {@code leading} of each axis's padding before it. */
    @Override
    public INDArray create(
            DataType type, long[] shape, long[] paddings, long[] leading, char ordering, MemoryWorkspace workspace) {
        long[] before = leading == null || leading.length == 0 ? new long[shape.length] : leading;
        if (paddings == null || paddings.length != shape.length || before.length != shape.length) {
            throw new IllegalArgumentException("Shape " + Arrays.toString(shape) + " needs a padding for each axis");
        }
        long[] padded = new long[shape.length];
        Arrays.setAll(padded, axis -> shape[axis] + paddings[axis]);
        long[] strides = Strides.packed(padded, ordering);
        long offset = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            if (before[axis] < 0 || before[axis] > paddings[axis]) {
                throw new IllegalArgumentException(
                        "Offsets " + Arrays.toString(before) + " exceed paddings " + Arrays.toString(paddings));
            }
            offset += before[axis] * strides[axis];
        }
        DataBuffer whole = BaseBuffer.allocateAny(type, Strides.count(padded), true, workspace);
        return NDArrays.view(whole, offset, shape, strides, ordering);
    }

    @Override
    public INDArray createUninitialized(DataType type, long[] shape, char ordering, MemoryWorkspace workspace) {
        return NDArrays.allocate(type, shape, ordering, false, workspace);
    }

    @Override
    public INDArray createUninitialized(long[] shape, char ordering) {
        return NDArrays.uninitialized(Nd4j.dataType(), shape, ordering);
    }

    @Override
    public INDArray createUninitialized(int[] shape, char ordering) {
        return createUninitialized(widen(shape), ordering);
    }

    @Override
    public INDArray createUninitializedDetached(DataType type, char ordering, long... shape) {
        return NDArrays.allocate(type, shape, ordering, false, null);
    }

    @Override
    public INDArray create(DataBuffer data, long[] shape, long[] stride, long offset, char ordering) {
        return NDArrays.view(data, offset, shape, stride, ordering);
    }

    @Override
    public INDArray create(DataBuffer data, long[] shape, long[] stride, long offset, long ews, char ordering) {
        return NDArrays.on(NDArrays.window(data, offset, shape, stride), shape, stride, ews, ordering);
    }

    /** The buffer's own type wins, unless compression hides it. */
    @Override
    public INDArray create(DataBuffer data, long[] shape, long[] stride, long offset, char ordering, DataType type) {
        if (data == null && shape.length == 0) {
            return empty(type);
        }
        if (data.dataType() != DataType.COMPRESSED) {
            return NDArrays.view(data, offset, shape, stride, ordering);
        }
        long ews = Strides.elementWise(shape, stride, ordering);
        return new NDArray(data, ShapeInfo.of(shape, stride, ews, ordering, ShapeInfo.flags(type)));
    }

    @Override
    public INDArray create(DataBuffer data, int[] shape, int[] stride, long offset, char ordering) {
        return create(data, widen(shape), widen(stride), offset, ordering);
    }

    @Override
    public INDArray create(DataBuffer data, long[] shape, long[] stride, long offset) {
        return create(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(DataBuffer data, int[] shape, int[] stride, long offset) {
        return create(data, shape, stride, offset, order);
    }

    @Override
    public INDArray create(DataBuffer data, long rows, long columns, int[] stride, long offset) {
        return create(data, new long[] {rows, columns}, widen(stride), offset);
    }

    @Override
    public INDArray create(DataBuffer data, int[] shape, long offset) {
        return create(data, widen(shape), Strides.packed(widen(shape), order), offset);
    }

    @Override
    public INDArray create(DataBuffer data, long[] shape) {
        return create(data, shape, Strides.packed(shape, order), 0);
    }

    @Override
    public INDArray create(DataBuffer data, int[] shape) {
        return create(data, widen(shape));
    }

    @Override
    public INDArray create(int[] shape, DataBuffer data) {
        return create(data, shape);
    }

    @Override
    public INDArray create(DataBuffer data) {
        return create(data, new long[] {1, data.length()});
    }
}
