package dev.nd4jrust.array;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nd4jrust.buffer.BaseBuffer;
import dev.nd4jrust.buffer.StringsBuffer;
import java.math.BigInteger;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.BaseNDArray;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ndarray.JvmShapeInfo;
import org.nd4j.linalg.api.shape.LongShapeDescriptor;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;
import org.nd4j.linalg.factory.Nd4j;

/**
 * An array's buffer and layout, and access to single elements. Every index is checked, and a negative one counts from
 * the end of its axis.
 */
@SuppressWarnings("overrides") // BaseNDArray implements some of INDArray's varargs methods with plain arrays.
public abstract class BufferedArray extends BaseNDArray {
    private static final long serialVersionUID = 1;

    private transient IntConsumer sizeListener;

    BufferedArray(DataBuffer data, long[] shapeInfo) {
        this.jvmShapeInfo = new JvmShapeInfo(shapeInfo);
        this.data = data;
    }

    @Override
    public final DataBuffer shapeInfoDataBuffer() {
        if (shapeInformation == null) {
            long[] info = shapeInfoJava();
            shapeInformation =
                    data == null ? Serialisation.shapeWithoutData(info) : RustShapeInfoProvider.bufferOf(info);
        }
        return shapeInformation;
    }

    @Override
    public final LongBuffer shapeInfo() {
        return LongBuffer.wrap(shapeInfoJava().clone());
    }

    @Override
    public final LongShapeDescriptor shapeDescriptor() {
        return LongShapeDescriptor.fromShape(shape(), stride(), elementWiseStride(), ordering(), dataType(), isEmpty());
    }

    @Override
    public final int elementWiseStride() {
        long stride = jvmShapeInfo.getEws();
        return stride > Integer.MAX_VALUE ? 0 : (int) stride;
    }

    @Override
    public final long length() {
        return jvmShapeInfo.getLength();
    }

    @Override
    public final boolean isEmpty() {
        return length() == 0;
    }

    @Override
    public final boolean isScalar() {
        return length() == 1 && rank() <= 2;
    }

    @Override
    public final long size(int dimension) {
        IntConsumer listener = sizeListener;
        if (listener != null) {
            listener.accept(dimension);
        }
        if (dimension >= 0 && dimension < rank()) {
            return shape()[dimension];
        }
        // nd4j-api takes any axis before the first for the first. Only a vector's or a scalar's -2 keeps that meaning.
        if (dimension < -Math.max(rank(), 2)) {
            throw new IllegalArgumentException(
                    "Axis " + dimension + " is out of range for shape " + Arrays.toString(shape()));
        }
        return super.size(dimension);
    }

    /** Tells {@code listener} the axis whose {@link #size} this thread asks for next. */
    public final void onNextSize(IntConsumer listener) {
        Thread asking = Thread.currentThread();
        sizeListener = axis -> {
            if (Thread.currentThread() == asking) {
                sizeListener = null;
                listener.accept(axis);
            }
        };
    }

    @Override
    public final long offset() {
        DataBuffer buffer = data;
        return buffer == null ? 0 : buffer.offset();
    }

    @Override
    public final boolean isView() {
        DataBuffer buffer = data;
        return !isEmpty() && (length() < buffer.length() || buffer.originalDataBuffer() != null);
    }

    @Override
    public final boolean isAttached() {
        return !isEmpty() && data.isAttached();
    }

    /** Keeps the type in the shape information that of the elements, which a compressed buffer hides. */
    @Override
    public final void setData(DataBuffer buffer) {
        data = buffer;
        if (buffer instanceof BaseBuffer && buffer.dataType() != ArrayOptionsHelper.dataType(shapeInfoJava())) {
            long flags = ShapeInfo.flags(buffer.dataType());
            jvmShapeInfo = new JvmShapeInfo(ShapeInfo.of(shape(), stride(), jvmShapeInfo.getEws(), ordering(), flags));
            shapeInformation = null;
        }
    }

    /** Returns the buffer, having decompressed it if need be. */
    final DataBuffer elements() {
        if (compressed) {
            Nd4j.getCompressor().decompressi(this);
        }
        return data;
    }

    @Override
    public final double getDouble(long position) {
        long index = indexAt(position);
        return elements().getDouble(index);
    }

    @Override
    public final double getDouble(long row, long column) {
        if (rank() == 2) {
            rejectJustPast(0, row);
            rejectJustPast(1, column);
        }
        long index = indexOf(row, column);
        return elements().getDouble(index);
    }

    @Override
    public final double getDouble(int... coordinates) {
        long index = indexToRead(widen(coordinates));
        return elements().getDouble(index);
    }

    @Override
    public final double getDouble(long... coordinates) {
        if (coordinates.length == 1 && !isVectorOrScalar()) {
            throw new IllegalStateException("One index cannot address an array of shape " + Arrays.toString(shape()));
        }
        long index = indexToRead(coordinates);
        return elements().getDouble(index);
    }

    @Override
    public final long getLong(long position) {
        long index = indexAt(position);
        return elements().getLong(index);
    }

    @Override
    public final long getLong(long... coordinates) {
        long index = indexToRead(coordinates);
        return elements().getLong(index);
    }

    @Override
    public final Number getNumber(long... coordinates) {
        if (elements() != null && dataType().isFPType()) {
            return getDouble(coordinates);
        }
        return integer(getLong(coordinates));
    }

    @Override
    public final Number getNumber(long position) {
        return dataType() == DataType.UINT64 ? integer(getLong(position)) : super.getNumber(position);
    }

    /** A {@code Long}, but for a UINT64 that is too large for one. */
    private Number integer(long bits) {
        return bits < 0 && dataType() == DataType.UINT64 ? new BigInteger(Long.toUnsignedString(bits)) : bits;
    }

    @Override
    public final String getString(long position) {
        if (!isS()) {
            throw new UnsupportedOperationException("getString needs a UTF8 array, but this one is " + dataType());
        }
        long index = indexAt(position);
        return ((StringsBuffer) data).getString(index);
    }

    @Override
    public final INDArray putScalar(long position, double value) {
        if (rank() <= 1 && position >= length() && !isEmpty()) {
            throw new IndexOutOfBoundsException("Index " + position + " is out of range for length " + length());
        }
        return store(indexAt(position), value);
    }

    @Override
    public final INDArray putScalar(long row, long column, double value) {
        requireRank(rank() <= 2, 2);
        return store(indexOf(row, column), value);
    }

    @Override
    public final INDArray putScalar(long first, long second, long third, double value) {
        requireRank(rank() == 3, 3);
        return store(step(0, first) + step(1, second) + step(2, third), value);
    }

    @Override
    public final INDArray putScalar(long first, long second, long third, long fourth, double value) {
        requireRank(rank() == 4, 4);
        return store(step(0, first) + step(1, second) + step(2, third) + step(3, fourth), value);
    }

    @Override
    public final INDArray putScalar(int[] coordinates, double value) {
        return putScalar(widen(coordinates), value);
    }

    @Override
    public final INDArray putScalar(long[] coordinates, double value) {
        if (coordinates.length == 1) {
            return putScalar(coordinates[0], value);
        }
        requireRank(coordinates.length >= rank(), coordinates.length);
        return store(indexOf(coordinates), value);
    }

    @Override
    public final INDArray put(int position, INDArray element) {
        return store(indexAt(position), element);
    }

    @Override
    public final INDArray put(int[] coordinates, INDArray element) {
        return store(indexOf(widen(coordinates)), element);
    }

    private INDArray store(long index, double value) {
        DataBuffer buffer = elements();
        if (buffer.dataType() == DataType.BOOL && value != 0 && value != 1) {
            throw new IllegalArgumentException("Cannot put " + value + " into a boolean array: only 0 and 1 fit");
        }
        buffer.put(index, value);
        return this;
    }

    private INDArray store(long index, INDArray element) {
        if (!element.isScalar()) {
            throw new IllegalArgumentException(
                    "The element must be a scalar, but has shape " + Arrays.toString(element.shape()));
        }
        Nd4j.getCompressor().autoDecompress(this, element);
        if (isB()) {
            return store(index, element.getDouble(0));
        }
        ((BaseBuffer) data).copyElement(index, element.data(), 0);
        return this;
    }

    private void requireRank(boolean fits, int indices) {
        if (!fits) {
            throw new IllegalStateException(
                    "Cannot use putScalar with " + indices + " indices on an array of rank " + rank());
        }
    }

    /** Returns the buffer index of an element by its position in the array's own order. */
    private long indexAt(long position) {
        long length = length();
        long place = position < 0 ? position + length : position;
        if (place < 0 || place >= length) {
            throw outOfRange("Index " + position);
        }
        return Strides.indexAt(place, shape(), stride(), ordering() == 'c' ? 'c' : 'f');
    }

    private long indexToRead(long[] coordinates) {
        for (int axis = 0; coordinates.length == rank() && axis < coordinates.length; axis++) {
            rejectJustPast(axis, coordinates[axis]);
        }
        return indexOf(coordinates);
    }

    /** nd4j-api's own check of a read is off by one, so for this one value callers expect the buffer's exception. */
    private void rejectJustPast(int axis, long coordinate) {
        if (coordinate == shape()[axis] && !isEmpty()) {
            throw new IndexOutOfBoundsException(outOfRange("Index " + coordinate + " on axis " + axis).getMessage());
        }
    }

    private long indexOf(long row, long column) {
        return rank() == 2 ? step(0, row) + step(1, column) : indexOf(new long[] {row, column});
    }

    /**
     * Returns the buffer index of an element by its coordinates. As in ND4J, missing ones are 0, and a vector takes
     * either one or two. Any beyond the rank must be 0.
     */
    final long indexOf(long[] coordinates) {
        if (isEmpty()) {
            throw outOfRange("Index " + Arrays.toString(coordinates));
        }
        if (coordinates.length == 1 && isVector()) {
            return indexAt(coordinates[0]);
        }
        if (coordinates.length == 2 && rank() == 1 && coordinates[0] == 0) {
            return indexAt(coordinates[1]);
        }
        long index = 0;
        for (int axis = 0; axis < coordinates.length; axis++) {
            if (axis < rank()) {
                index += step(axis, coordinates[axis]);
            } else if (coordinates[axis] != 0) {
                throw outOfRange("Index " + Arrays.toString(coordinates));
            }
        }
        return index;
    }

    /** Returns how far a coordinate on one axis moves through the buffer. */
    final long step(int axis, long coordinate) {
        long size = shape()[axis];
        long place = coordinate < 0 ? coordinate + size : coordinate;
        if (place < 0 || place >= size) {
            throw outOfRange("Index " + coordinate + " on axis " + axis);
        }
        return place * stride()[axis];
    }

    private RuntimeException outOfRange(String index) {
        if (isEmpty()) {
            return new IllegalStateException(index + " is out of range: the array is empty");
        }
        return new IllegalArgumentException(index + " is out of range for shape " + Arrays.toString(shape()));
    }

    static long[] widen(int[] values) {
        long[] wide = new long[values.length];
        for (int i = 0; i < values.length; i++) {
            wide[i] = values[i];
        }
        return wide;
    }

    @Override
    protected final int stringBuffer(FlatBufferBuilder builder, DataBuffer buffer) {
        return FlatArray.createBufferVector(builder, buffer.asBytes());
    }
}
