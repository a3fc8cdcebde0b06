package dev.nd4jrust.tests.property;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** A view in the middle of a longer array, whose other elements no call may change. */
final class GuardedArray {
    private static final int GUARD = 8;

    private final INDArray whole;
    private final INDArray view;
    private final double[] before;
    private final boolean[] inView;

    GuardedArray(DataType type, long[] shape, Random random) {
        char order = random.nextBoolean() ? 'c' : 'f';
        long[] strides = new long[shape.length];
        long extent = random.nextInt(4) == 0 ? 2 : 1;
        long[] positions = {GUARD};
        for (int k = 0; k < shape.length; k++) {
            int axis = order == 'f' ? k : shape.length - 1 - k;
            long stride = extent;
            positions = Arrays.stream(positions)
                    .flatMap(start -> LongStream.range(0, shape[axis]).map(i -> start + i * stride))
                    .toArray();
            strides[axis] = stride;
            extent *= Math.max(shape[axis], 1);
        }
        double[] values = random.ints(extent + 2 * GUARD, 0, 4).asDoubleStream().toArray();
        whole = Nd4j.createFromArray(values).castTo(type);
        view = positions.length == 0
                ? Nd4j.create(type, shape.clone())
                : Nd4j.create(whole.data(), shape.clone(), strides, GUARD, order);
        before = whole.data().asDouble();
        inView = new boolean[before.length];
        Arrays.stream(positions).forEach(position -> inView[(int) position] = true);
    }

    INDArray view() {
        return view;
    }

    /** Returns whether an element of the view has changed, or else one round it or in its gaps. */
    boolean hasChanged(boolean inside) {
        double[] after = whole.data().asDouble();
        for (int k = 0; k < before.length; k++) {
            if (inView[k] == inside && after[k] != before[k]) {
                return true;
            }
        }
        return false;
    }
}
