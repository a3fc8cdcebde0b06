package dev.nd4jrust.array;

import dev.nd4jrust.buffer.BaseBuffer;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.factory.Nd4j;

/** Makes arrays. Every array of this backend comes from here. Shapes and strides are copied. */
public final class NDArrays {
    static final long[] NO_AXES = {};

    private NDArrays() {
    }

    /** Returns an array with unspecified contents, in the current workspace if there is one. */
    public static NDArray uninitialized(DataType type, long[] shape, char order) {
        return allocate(type, shape, order, false, currentWorkspace());
    }

    /** Returns a row-major array with unspecified contents, outside any workspace. */
    public static NDArray detached(DataType type, long... shape) {
        return allocate(type, shape, 'c', false, null);
    }

    /** Returns an array of zeros, in the current workspace if there is one. */
    static NDArray zeros(DataType type, long[] shape, char order) {
        return allocate(type, shape, order, true, currentWorkspace());
    }

    /** Returns an array that has neither axes nor elements, as {@code Nd4j.empty} does. */
    public static NDArray empty(DataType type) {
        return new NDArray(null, ShapeInfo.of(NO_AXES, NO_AXES, 1, 'c', ShapeInfo.flags(type) | ShapeInfo.EMPTY));
    }

    /**
     * Returns an array on an existing buffer, or throws if it does not fit.
     *
     * @param offset the place of the first element in the buffer's root; or 0 for this buffer's own first element
     */
    public static NDArray view(DataBuffer buffer, long offset, long[] shape, long[] strides, char order) {
        DataBuffer data = window(buffer, offset, shape, strides);
        // A buffer with no element and a shape with no axis are how Nd4j.empty is stored.
        if (shape.length == 0 && data.length() == 0) {
            return empty(data.dataType());
        }
        return on(data, shape, strides, order);
    }

    /** Returns all of a buffer as a vector. */
    public static NDArray vector(DataBuffer buffer) {
        return view(buffer, 0, new long[] {buffer.length()}, new long[] {1}, 'c');
    }

    static MemoryWorkspace currentWorkspace() {
        return Nd4j.getMemoryManager().getCurrentWorkspace();
    }

    static NDArray allocate(DataType type, long[] shape, char order, boolean zeroed, MemoryWorkspace workspace) {
        DataBuffer data = BaseBuffer.allocateAny(type, Strides.count(shape), zeroed, workspace);
        return new NDArray(data, ShapeInfo.of(shape, Strides.packed(shape, order), 1, order, ShapeInfo.flags(type)));
    }

    /** Returns an array of zeros with the caller's layout, on a buffer that is long enough for it. */
    static NDArray allocate(
            DataType type, long[] shape, long[] strides, long offset, char order, MemoryWorkspace workspace) {
        long count = Strides.count(shape);
        long length = count == 0 ? 0 : Math.max(count, Strides.extent(shape, strides) + offset);
        return view(BaseBuffer.allocateAny(type, length, true, workspace), offset, shape, strides, order);
    }

    /** Returns an array on a buffer that is known to hold it. */
    static NDArray on(DataBuffer data, long[] shape, long[] strides, char order) {
        return on(data, shape, strides, Strides.elementWise(shape, strides, order), order);
    }

    static NDArray on(DataBuffer data, long[] shape, long[] strides, long elementWiseStride, char order) {
        long flags = ShapeInfo.flags(data.dataType());
        return new NDArray(data, ShapeInfo.of(shape, strides, elementWiseStride, order, flags));
    }

    /** Returns the buffer that an array with this layout has. ND4J keeps the offset there, and shares one that fits. */
    static DataBuffer window(DataBuffer buffer, long offset, long[] shape, long[] strides) {
        if (Strides.count(shape) == 0 || shape.length == 0 && buffer.length() == 0) {
            return BaseBuffer.allocateAny(buffer.dataType(), 0, false, null);
        }
        long extent = Strides.extent(shape, strides);
        if (offset == 0 && extent <= buffer.length()) {
            return buffer;
        }
        long start = offset == 0 ? buffer.offset() : offset;
        if (!(buffer instanceof BaseBuffer) || start < 0 || extent > buffer.underlyingLength() - start) {
            throw new IllegalArgumentException("An array of shape " + Arrays.toString(shape) + " and strides "
                    + Arrays.toString(strides) + " at offset " + start + " does not fit in a " + buffer.dataType()
                    + " buffer of length " + buffer.underlyingLength());
        }
        return ((BaseBuffer) buffer).view(start, extent);
    }
}
