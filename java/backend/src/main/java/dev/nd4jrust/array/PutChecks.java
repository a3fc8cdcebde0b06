package dev.nd4jrust.array;

import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NewAxis;
import org.nd4j.linalg.indexing.SpecifiedIndex;

/** {@code put} with several indices writes at one after another. These checks find a bad one before the first. */
final class PutChecks {
    private PutChecks() {
    }

    static void requireListsInRange(BufferedArray target, INDArrayIndex[] indices) {
        int axis = 0;
        for (INDArrayIndex index : indices) {
            if (index instanceof SpecifiedIndex && axis < target.rank()) {
                for (long position : ((SpecifiedIndex) index).getIndexes()) {
                    target.step(axis, position);
                }
            }
            axis += index instanceof NewAxis ? 0 : 1;
        }
    }

    /** nd4j-api takes the slice of {@code values} with each place in a list, on the axis where the list stands. */
    static void requireSlicesForLists(INDArrayIndex[] indices, INDArray values) {
        int axis = 0;
        for (INDArrayIndex index : indices) {
            if (index instanceof SpecifiedIndex && axis < values.rank() && values.size(axis) < index.length()) {
                throw new IllegalArgumentException("Cannot put values of shape " + Arrays.toString(values.shape())
                        + " at " + index.length() + " positions on axis " + axis);
            }
            axis += index instanceof NewAxis ? 0 : 1;
        }
    }

    /** With a row for each axis, each column of {@code indices} names an element. Else each index names a slice. */
    static void requireInRange(BufferedArray target, INDArray indices, INDArray values) {
        if (indices.rank() != 2 || indices.isEmpty() || target.rank() == 0) {
            return;
        }
        boolean elements = indices.rows() == target.rank();
        if (elements && values.length() < indices.columns()) {
            throw new IllegalArgumentException(
                    "Cannot put " + values.length() + " values at " + indices.columns() + " positions");
        }
        for (int row = 0; row < indices.rows(); row++) {
            for (int column = 0; column < indices.columns(); column++) {
                target.step(elements ? row : 0, indices.getLong(row, column));
            }
        }
    }
}
