package dev.nd4jrust.array;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nd4jrust.buffer.BaseBuffer;
import dev.nd4jrust.buffer.RustBuffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;
import org.nd4j.linalg.workspace.WorkspaceUtils;

/** An array's views and copies. A view is arithmetic on shape and strides, and makes no native call. */
@SuppressWarnings("overrides") // BaseNDArray implements some of INDArray's varargs methods with plain arrays.
public abstract class StridedArray extends BufferedArray {
    private static final long serialVersionUID = 1;

    StridedArray(DataBuffer data, long[] shapeInfo) {
        super(data, shapeInfo);
    }

    /** Returns a view that starts at a buffer index of this array, with the order that ND4J infers for a part. */
    final INDArray subview(long start, long[] shape, long[] strides) {
        return subview(start, shape, strides, Shape.getOrder(shape, strides, -1));
    }

    private INDArray subview(long start, long[] shape, long[] strides, char order) {
        DataBuffer buffer = elements();
        if (isEmpty()) {
            return shape.length == 0 || buffer == null ? this : NDArrays.zeros(dataType(), shape, order);
        }
        return NDArrays.view(buffer, buffer.offset() + start, shape, strides, order);
    }

    /** Indices beyond the rank have a meaning of their own in nd4j-api: they index the result again. */
    @Override
    public final INDArray get(INDArrayIndex... indices) {
        if (Selection.fits(this, indices)) {
            return Selection.select(this, indices);
        }
        // DL4J's SimpleRnn takes its gain, a vector, for a matrix of one row.
        boolean asRow = rank() == 1 && indices.length == 2 && indices[0] instanceof IntervalIndex
                && indices[0].offset() == 0 && indices[0].length() == 1;
        return asRow ? get(indices[1]) : super.get(indices);
    }

    @Override
    public final INDArray put(INDArrayIndex[] indices, Number value) {
        if (!Selection.fits(this, indices)) {
            return super.put(indices, value);
        }
        PutChecks.requireListsInRange(this, indices);
        Selection.fill(this, indices, value);
        return this;
    }

    @Override
    public final INDArray put(INDArrayIndex[] indices, INDArray values) {
        PutChecks.requireListsInRange(this, indices);
        PutChecks.requireSlicesForLists(indices, values);
        for (INDArrayIndex index : indices) {
            if (index instanceof SpecifiedIndex) {
                // nd4j-api goes slice by slice, and the values may overlap this array.
                return super.put(indices, values.dup());
            }
        }
        return super.put(indices, values);
    }

    @Override
    public final INDArray put(INDArray indices, INDArray values) {
        PutChecks.requireInRange(this, indices, values);
        INDArray source = values.dup('c');
        if (isB() || !holdsCoordinates(indices)) {
            return super.put(indices, source);
        }
        // nd4j-api would pass each value through a double.
        for (int column = 0; column < indices.columns(); column++) {
            put(indices.getColumn(column).toIntVector(), source.getScalar(column));
        }
        return this;
    }

    /** Tells whether each column of a matrix is the coordinates of one element. */
    final boolean holdsCoordinates(INDArray indices) {
        return indices.rank() == 2 && indices.rows() == rank();
    }

    /** nd4j-api fills a vector one element at a time, and a BOOL element would refuse a number half-way. */
    @Override
    public final INDArray putSlice(int position, INDArray values) {
        if (rank() == 1 && values.isScalar() && isZ()) {
            return put(position, values);
        }
        return super.putSlice(position, isB() ? values.castTo(DataType.BOOL) : values);
    }

    @Override
    public final INDArray slice(long position) {
        if (rank() == 0) {
            throw new IllegalArgumentException("Cannot slice an array of rank 0");
        }
        return slice(position, 0);
    }

    @Override
    public final INDArray slice(long position, int dimension) {
        if (rank() == 0) {
            return super.slice(position, dimension);
        }
        int axis = axis(dimension);
        return subview(step(axis, position), without(shape(), axis), without(stride(), axis));
    }

    static long[] without(long[] values, int axis) {
        long[] rest = new long[values.length - 1];
        for (int i = 0; i < rest.length; i++) {
            rest[i] = values[i < axis ? i : i + 1];
        }
        return rest;
    }

    private int axis(int dimension) {
        if (dimension < -rank() || dimension >= rank()) {
            throw new IllegalArgumentException(
                    "Dimension " + dimension + " is out of range for shape " + Arrays.toString(shape()));
        }
        return dimension < 0 ? dimension + rank() : dimension;
    }

    @Override
    public final INDArray getScalar(long position) {
        if (position >= length() || position < -length()) {
            throw new ND4JIllegalStateException("Index " + position + " is out of range for length " + length());
        }
        return scalarAt(Strides.indexAt(position < 0 ? position + length() : position, shape(), stride(), 'c'));
    }

    @Override
    public final INDArray getScalar(int[] coordinates) {
        return getScalar(widen(coordinates));
    }

    @Override
    public final INDArray getScalar(long... coordinates) {
        if (coordinates.length > rank()) {
            throw new ND4JIllegalStateException(coordinates.length + " indices are too many for rank " + rank());
        }
        return scalarAt(indexOf(coordinates));
    }

    private INDArray scalarAt(long index) {
        BaseBuffer element = ((BaseBuffer) elements()).view(offset() + index, 1);
        return NDArrays.on(element, NDArrays.NO_AXES, NDArrays.NO_AXES, 'c');
    }

    @Override
    public final INDArray tensorAlongDimension(long index, int... dimensions) {
        if (dimensions == null || dimensions.length == 0 || isEmpty()) {
            throw new IllegalArgumentException("tensorAlongDimension needs dimensions, and an array that is not empty");
        }
        if (dimensions.length >= rank() || dimensions.length == 1 && dimensions[0] == Integer.MAX_VALUE) {
            return this;
        }
        boolean[] kept = new boolean[rank()];
        int keptCount = 0;
        for (int dimension : dimensions) {
            keptCount += kept[axis(dimension)] ? 0 : 1;
            kept[axis(dimension)] = true;
        }
        long[] shape = new long[keptCount];
        long[] strides = new long[keptCount];
        long start = 0;
        long rest = index;
        for (int axis = rank() - 1; axis >= 0; axis--) {
            if (kept[axis]) {
                shape[--keptCount] = shape()[axis];
                strides[keptCount] = stride()[axis];
            } else {
                start += rest % shape()[axis] * stride()[axis];
                rest /= shape()[axis];
            }
        }
        if (index < 0 || rest > 0) {
            throw new IllegalArgumentException("Illegal index " + index + " out of " + length() / Strides.count(shape)
                    + " tensors along " + Arrays.toString(dimensions) + " of shape " + Arrays.toString(shape()));
        }
        if (kept[0] && isColumnVector()) {
            return transpose();
        }
        if (kept[1] && isRowVector()) {
            return reshape(length());
        }
        char order = orderOfTensor(shape, strides);
        long elementWiseStride = Strides.count(shape) == 1 ? 1 : Strides.elementWise(shape, strides, order);
        DataBuffer part = NDArrays.window(elements(), offset() + start, shape, strides);
        return NDArrays.on(part, shape, strides, elementWiseStride, order);
    }

    /** A tensor along dimensions takes the order in which it is evenly spaced, if there is just one. */
    private char orderOfTensor(long[] shape, long[] strides) {
        boolean byRows = Strides.elementWise(shape, strides, 'c') > 0;
        boolean byColumns = Strides.elementWise(shape, strides, 'f') > 0;
        if (byRows == byColumns) {
            return ordering();
        }
        return byRows ? 'c' : 'f';
    }

    @Override
    public final INDArray permute(int... axes) {
        checkArrangeArray(axes);
        long[] shape = new long[axes.length];
        long[] strides = new long[axes.length];
        boolean moved = false;
        for (int axis = 0; axis < axes.length; axis++) {
            shape[axis] = shape()[axes[axis]];
            strides[axis] = stride()[axes[axis]];
            moved |= axes[axis] != axis;
        }
        return moved ? subview(0, shape, strides, Shape.getOrder(shape, strides, 1)) : this;
    }

    @Override
    public final INDArray transpose() {
        if (rank() < 2) {
            throw new IllegalStateException("Cannot transpose an array of shape " + Arrays.toString(shape()));
        }
        int[] reversed = new int[rank()];
        for (int axis = 0; axis < reversed.length; axis++) {
            reversed[axis] = reversed.length - 1 - axis;
        }
        return permute(reversed);
    }

    @Override
    public final INDArray reshape(char order, boolean viewOnly, long... newShape) {
        if (newShape == null || newShape.length == 0) {
            if (length() != 1) {
                throw new ND4JIllegalStateException("Cannot reshape " + Arrays.toString(shape()) + " to a scalar");
            }
            return NDArrays.on(elements(), NDArrays.NO_AXES, NDArrays.NO_AXES, 'c');
        }
        long[] shape = resolve(newShape);
        char newOrder = order == 'f' ? 'f' : 'c';
        if (isEmpty()) {
            return NDArrays.zeros(dataType(), shape, newOrder);
        }
        long[] strides = Strides.reshaped(shape(), stride(), shape, newOrder);
        if (strides != null) {
            BaseBuffer buffer = ((BaseBuffer) elements()).view(offset(), Strides.extent(shape, strides));
            return NDArrays.on(buffer, shape, strides, newOrder);
        }
        if (viewOnly) {
            throw new ND4JIllegalStateException("Unable to reshape array as view, called with enforceView=true: shape "
                    + Arrays.toString(shape()) + " with strides " + Arrays.toString(stride()) + " needs a copy to be "
                    + Arrays.toString(shape));
        }
        return NDArrays.on(dup(newOrder).data(), shape, Strides.packed(shape, newOrder), newOrder);
    }

    /** Returns the shape with its one negative size worked out, or throws if it is not of this array's length. */
    private long[] resolve(long[] newShape) {
        long[] shape = newShape;
        for (int axis = 0; axis < shape.length && shape == newShape; axis++) {
            if (shape[axis] < 0) {
                shape = newShape.clone();
                shape[axis] = 1;
                long others = Strides.count(shape);
                shape[axis] = others == 0 ? 0 : length() / others;
            }
        }
        if (Strides.count(shape) != length()) {
            throw new ND4JIllegalStateException("New shape length doesn't match original length: cannot reshape "
                    + Arrays.toString(shape()) + " to " + Arrays.toString(newShape));
        }
        return shape;
    }

    @Override
    public final INDArray getRows(int[] rows) {
        return isMatrix() && !isVector() ? Rearrangements.take(this, 0, widen(rows), 'c') : super.getRows(rows);
    }

    @Override
    public final INDArray getColumns(int... columns) {
        if (isMatrix() && !isVector()) {
            return Rearrangements.take(this, 1, widen(columns), 'c');
        }
        return super.getColumns(columns);
    }

    @Override
    public final INDArray like() {
        return NDArrays.zeros(dataType(), shape(), ordering());
    }

    @Override
    public final INDArray ulike() {
        return NDArrays.uninitialized(dataType(), shape(), ordering());
    }

    @Override
    public final INDArray dup(char order) {
        if (data == null || compressed && order == ordering()) {
            return super.dup(order);
        }
        return copyTo(NDArrays.currentWorkspace(), order);
    }

    @Override
    public final INDArray unsafeDuplication() {
        return dup(ordering());
    }

    @Override
    public final INDArray unsafeDuplication(boolean blocking) {
        return unsafeDuplication();
    }

    @Override
    public final INDArray detach() {
        return isAttached() ? copyTo(null, ordering()) : this;
    }

    @Override
    public final INDArray leverage() {
        WorkspaceUtils.assertValidArray(this, "Cannot leverage INDArray to new workspace");
        MemoryWorkspace current = NDArrays.currentWorkspace();
        MemoryWorkspace parent = current == null ? null : current.getParentWorkspace();
        return isAttached() && data.getParentWorkspace() != parent ? copyTo(parent, ordering()) : this;
    }

    private INDArray copyTo(MemoryWorkspace workspace, char order) {
        WorkspaceUtils.assertValidArray(this, "Cannot copy INDArray");
        DataBuffer source = elements();
        INDArray copy = NDArrays.allocate(source.dataType(), shape(), order, false, workspace);
        long bytes = length() * source.getElementSize();
        if (source.dataType() == DataType.UTF8) {
            for (long position = 0; position < length(); position++) {
                long index = Strides.indexAt(position, shape(), stride(), order);
                ((BaseBuffer) copy.data()).copyElement(position, source, index);
            }
        } else if (bytes <= RustBuffer.DIRECT_COPY_BYTES && isPacked(order)) {
            ((RustBuffer) copy.data()).copyBytes((RustBuffer) source, bytes);
        } else {
            Rearrangements.copy(this, copy);
        }
        return copy;
    }

    /** Returns whether the elements, taken in this order, are adjacent in the buffer. */
    private boolean isPacked(char order) {
        return length() <= 1 || Strides.elementWise(shape(), stride(), order) == 1;
    }

    /** Returns this array if its buffer holds just its elements in this order, else a copy whose buffer does. */
    final INDArray compact(char order) {
        boolean isCompact = isEmpty() || isPacked(order) && elements().length() == length();
        return isCompact ? this : copyTo(null, order);
    }

    @Override
    public final double[] toDoubleVector() {
        return vectorElements().asDouble();
    }

    @Override
    public final float[] toFloatVector() {
        return vectorElements().asFloat();
    }

    private DataBuffer vectorElements() {
        if (!isVectorOrScalar()) {
            throw new ND4JIllegalStateException(
                    "Unable to create a 1d array from a non vector! Shape: " + Arrays.toString(shape()));
        }
        WorkspaceUtils.assertValidArray(this, "Cannot read INDArray");
        return compact('c').data();
    }

    @Override
    public final int toFlatArray(FlatBufferBuilder builder) {
        if (Serialisation.isReadRaw(this)) {
            return Serialisation.rawFlatArray(this, builder);
        }
        return super.toFlatArray(builder);
    }

    final Object writeReplace() {
        return Serialisation.proxy(this);
    }
}
