package dev.nd4jrust.array;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.IntervalIndex;
import org.nd4j.linalg.indexing.NDArrayIndexAll;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.PointIndex;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/** Works out {@code INDArray.get}: a view for points, intervals and new axes, then a copy for each list of indices. */
final class Selection {
    private final StridedArray source;
    private final long[] shape;
    private final long[] strides;
    private long start;
    private int sourceAxis;
    private int axis;

    /** For each axis of the view, the positions to take from it, or null for all. Null if no axis has any. */
    private long[][] lists;

    private Selection(StridedArray source, int rank) {
        this.source = source;
        shape = new long[rank];
        strides = new long[rank];
    }

    /** Returns whether the array has an axis for each of the indices that needs one. */
    static boolean fits(StridedArray source, INDArrayIndex[] indices) {
        int needed = 0;
        for (INDArrayIndex index : indices) {
            needed += index instanceof NewAxis ? 0 : 1;
        }
        return needed <= source.rank();
    }

    static INDArray select(StridedArray source, INDArrayIndex[] indices) {
        return of(source, indices).take();
    }

    static void fill(StridedArray target, INDArrayIndex[] indices, Number value) {
        Selection selection = of(target, indices);
        selection.fill(selection.view(), selection.shape.length, value);
    }

    private static Selection of(StridedArray source, INDArrayIndex[] indices) {
        int rank = source.rank();
        for (INDArrayIndex index : indices) {
            if (index instanceof PointIndex) {
                rank--;
            } else if (index instanceof NewAxis) {
                rank++;
            }
        }
        Selection selection = new Selection(source, rank);
        for (INDArrayIndex index : indices) {
            selection.apply(index);
        }
        while (selection.axis < rank) {
            selection.keepAll();
        }
        return selection;
    }

    private void apply(INDArrayIndex index) {
        if (index instanceof NDArrayIndexAll) {
            keepAll();
        } else if (index instanceof PointIndex) {
            start += source.step(sourceAxis++, index.offset());
        } else if (index instanceof IntervalIndex) {
            keepInterval((IntervalIndex) index);
        } else if (index instanceof NewAxis) {
            shape[axis] = 1;
            strides[axis] = axis == 0 ? 1 : strides[axis - 1];
            axis++;
        } else if (index instanceof SpecifiedIndex) {
            keepList(((SpecifiedIndex) index).getIndexes());
        } else {
            throw new IllegalStateException("Unknown index: " + index);
        }
    }

    private void keepAll() {
        shape[axis] = source.shape()[sourceAxis];
        strides[axis++] = source.stride()[sourceAxis++];
    }

    /** As on nd4j-native, any negative end means the end of the axis. */
    private void keepInterval(IntervalIndex interval) {
        long size = source.shape()[sourceAxis];
        long first = interval.offset() < 0 ? interval.offset() + size : interval.offset();
        long end = interval.end() < 0 ? size : interval.end() + (interval.isInclusive() ? 1 : 0);
        if (first < 0 || end < first || end > size || interval.stride() < 1) {
            throw new IllegalStateException("Indices are out of range: cannot get " + interval + " on axis "
                    + sourceAxis + " of shape " + Arrays.toString(source.shape()));
        }
        long stride = source.stride()[sourceAxis++];
        start += first * stride;
        shape[axis] = end == first ? 0 : (end - first - 1) / interval.stride() + 1;
        strides[axis++] = interval.stride() * stride;
    }

    private void keepList(long[] positions) {
        if (lists == null) {
            lists = new long[shape.length][];
        }
        long size = source.shape()[sourceAxis];
        lists[axis] = Arrays.stream(positions).map(position -> position < 0 ? position + size : position).toArray();
        keepAll();
    }

    private INDArray view() {
        return source.subview(start, shape, strides);
    }

    /** Fills the listed slices of a part whose axes from {@code axes} on are dealt with. */
    private void fill(INDArray part, int axes, Number value) {
        if (lists == null || axes == 0) {
            part.assign(value);
        } else if (lists[axes - 1] == null) {
            fill(part, axes - 1, value);
        } else {
            for (long position : lists[axes - 1]) {
                fill(part.slice(position, axes - 1), axes - 1, value);
            }
        }
    }

    private INDArray take() {
        INDArray result = view();
        for (int listed = 0; lists != null && listed < lists.length; listed++) {
            if (lists[listed] != null) {
                result = Rearrangements.take(result, listed, lists[listed], 'c');
            }
        }
        return result;
    }
}
