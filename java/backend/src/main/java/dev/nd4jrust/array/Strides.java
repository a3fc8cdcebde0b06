package dev.nd4jrust.array;

import java.util.Arrays;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Arithmetic on shapes and strides, in 64 bits. Any order but 'f' counts as 'c'. */
public final class Strides {
    private Strides() {
    }

    /** Returns the number of elements, or throws if the shape is negative or too large. */
    public static long count(long[] shape) {
        long count = 1;
        boolean empty = false;
        boolean overflowed = false;
        for (long size : shape) {
            if (size < 0) {
                throw new IllegalArgumentException("Invalid shape " + Arrays.toString(shape) + ": a size is negative");
            }
            empty |= size == 0;
            overflowed |= Math.multiplyHigh(count, size) != 0 || count * size < 0;
            count *= size;
        }
        if (overflowed && !empty) {
            throw new ND4JIllegalStateException("Invalid shape " + Arrays.toString(shape) + ": too many elements");
        }
        return count;
    }

    /** Returns ND4J's strides for a new array. They are all 1 for a row or column matrix. */
    public static long[] packed(long[] shape, char order) {
        int rank = shape.length;
        if (rank == 2 && (shape[0] == 1 || shape[1] == 1)) {
            return new long[] {1, 1};
        }
        long[] strides = new long[rank];
        long stride = 1;
        for (int step = 0; step < rank; step++) {
            int axis = fromInside(step, rank, order);
            strides[axis] = stride;
            stride *= shape[axis];
        }
        return strides;
    }

    /** Returns the axis that is {@code step} places from the one that varies fastest. */
    private static int fromInside(int step, int rank, char order) {
        return order == 'f' ? step : rank - 1 - step;
    }

    /** Returns the length of buffer that a non-empty array spans from its first element. */
    static long extent(long[] shape, long[] strides) {
        if (shape.length != strides.length) {
            throw invalid(shape, strides, "they differ in rank");
        }
        long extent = 1;
        for (int axis = 0; axis < shape.length; axis++) {
            long steps = shape[axis] - 1;
            long span = steps * strides[axis];
            extent += span;
            if (Math.multiplyHigh(steps, strides[axis]) != 0 || span < 0 || extent < 0) {
                throw invalid(shape, strides, "they run backwards or too far");
            }
        }
        return extent;
    }

    /** Returns how far a non-empty array's last element in memory lies after its first. Nothing is checked. */
    public static long reach(long[] shape, long[] strides) {
        long reach = 0;
        for (int axis = 0; axis < shape.length; axis++) {
            reach += Math.max(0, (shape[axis] - 1) * strides[axis]);
        }
        return reach;
    }

    private static IllegalArgumentException invalid(long[] shape, long[] strides, String why) {
        return new IllegalArgumentException(
                "Invalid strides " + Arrays.toString(strides) + " for shape " + Arrays.toString(shape) + ": " + why);
    }

    /** Returns the one distance between all elements that are neighbours in this order, or 0 if there is none. */
    public static long elementWise(long[] shape, long[] strides, char order) {
        int rank = shape.length;
        long innermost = rank == 0 ? 1 : strides[rank - 1];
        long covered = 1;
        for (int step = 0; step < rank; step++) {
            int axis = fromInside(step, rank, order);
            if (shape[axis] == 1) {
                continue;
            }
            if (covered == 1) {
                innermost = strides[axis];
            } else if (strides[axis] != innermost * covered) {
                return 0;
            }
            covered *= shape[axis];
        }
        return innermost;
    }

    /**
     * Returns the strides under which a non-empty array's elements, taken in this order, have {@code newShape}; or null
     * if that needs a copy.
     *
     * <p>The old axes form runs that are evenly spaced in memory. A new axis may not straddle two runs.
     */
    static long[] reshaped(long[] shape, long[] strides, long[] newShape, char order) {
        long[] newStrides = new long[newShape.length];
        int used = 0;
        long stride = 1;
        long leftInRun = 1;
        for (int step = 0; step < newShape.length; step++) {
            int newAxis = fromInside(step, newShape.length, order);
            long size = newShape[newAxis];
            while (used < shape.length && (leftInRun % size != 0 || step == 0 && leftInRun == 1)) {
                int axis = fromInside(used++, shape.length, order);
                if (shape[axis] == 1) {
                    continue;
                }
                if (leftInRun == 1) {
                    stride = strides[axis];
                } else if (strides[axis] != stride * leftInRun) {
                    return null;
                }
                leftInRun *= shape[axis];
            }
            newStrides[newAxis] = stride;
            stride *= size;
            leftInRun /= size;
        }
        return newStrides;
    }

    /** Returns the buffer index of the element that is {@code position} places from the first in this order. */
    public static long indexAt(long position, long[] shape, long[] strides, char order) {
        long index = 0;
        long rest = position;
        for (int step = 0; rest != 0; step++) {
            int axis = fromInside(step, shape.length, order);
            if (rest < shape[axis]) {
                return index + rest * strides[axis];
            }
            index += rest % shape[axis] * strides[axis];
            rest /= shape[axis];
        }
        return index;
    }
}
