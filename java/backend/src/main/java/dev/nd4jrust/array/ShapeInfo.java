package dev.nd4jrust.array;

import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.api.shape.options.ArrayOptionsHelper;

/** Builds ND4J's shape information: rank, shape, strides, type and flags, element-wise stride, and order. */
public final class ShapeInfo {
    /** The flag of an array without elements. */
    public static final long EMPTY = ArrayOptionsHelper.ATYPE_EMPTY_BIT;

    private ShapeInfo() {
    }

    /** Returns the flags that name a type. */
    public static long flags(DataType type) {
        return ArrayOptionsHelper.setOptionBit(0, type);
    }

    /** Returns the type with this number in libnd4j. {@code DataType.fromInt} lacks UTF8. */
    public static DataType typeOf(long code) {
        return code == DataType.UTF8.toInt() ? DataType.UTF8 : DataType.fromInt(Math.toIntExact(code));
    }

    /** Normalises as libnd4j does: an empty array's strides are 0, and a scalar's order is 'c'. */
    public static long[] of(long[] shape, long[] strides, long elementWiseStride, char order, long flags) {
        Shape.assertValidOrder(order);
        int rank = shape.length;
        long[] info = new long[2 * rank + 4];
        boolean empty = (flags & EMPTY) != 0;
        info[0] = rank;
        for (int axis = 0; axis < rank; axis++) {
            info[1 + axis] = shape[axis];
            empty |= shape[axis] == 0;
        }
        for (int axis = 0; axis < rank && !empty; axis++) {
            info[1 + rank + axis] = strides[axis];
        }
        info[2 * rank + 1] = empty ? flags | EMPTY : flags;
        info[2 * rank + 2] = empty ? 1 : Math.max(elementWiseStride, 0);
        info[2 * rank + 3] = rank == 0 ? 'c' : order;
        return info;
    }
}
