package dev.nd4jrust.array;

import org.nd4j.linalg.api.ndarray.INDArray;

/** Moves elements between and within arrays. */
final class Rearrangements {
    private Rearrangements() {
    }

    static void copy(INDArray source, INDArray target) {
        target.assign(source);
    }

    /** Returns the slices at the given positions along an axis. */
    static INDArray take(INDArray source, int axis, long[] positions, char order) {
        long[] shape = source.shape().clone();
        shape[axis] = positions.length;
        INDArray taken = NDArrays.uninitialized(source.dataType(), shape, order);
        for (int i = 0; i < positions.length; i++) {
            copy(source.slice(positions[i], axis), taken.slice(i, axis));
        }
        return taken;
    }
}
