package dev.nd4jrust.array;

import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import dev.nd4jrust.exec.OpChecks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** Moves elements between and within arrays, through ops. */
final class Rearrangements {
    private static final NativeOp CONCAT = NativeOp.named("concat");
    private static final NativeOp FLATTEN = NativeOp.named("flatten");
    private static final NativeOp GATHER = NativeOp.named("gather");
    private static final NativeOp REORDER = NativeOp.named("rust.reorder");
    private static final NativeOp SORT = NativeOp.named("rust.sort");
    private static final long[] UNIT_STRIDE = {1};

    private Rearrangements() {
    }

    /** Starts a call on arrays that must still be in their workspaces' scopes. */
    static OpCall callOn(NativeOp op, INDArray... inputs) {
        OpCall call = op.call();
        for (INDArray input : inputs) {
            OpChecks.requireInScope(op.toString(), input);
            call.in(input);
        }
        return call;
    }

    static void copy(INDArray source, INDArray target) {
        NativeOp.COPY.call().in(source).out(target).run();
    }

    static INDArray concat(int dimension, INDArray[] arrays) {
        return joined(callOn(CONCAT, arrays).ints(dimension));
    }

    static INDArray flatten(char order, INDArray[] arrays) {
        return joined(callOn(FLATTEN, arrays).ints(order));
    }

    /** Refuses arrays that do not go together with the exception that the executioner would throw. */
    private static INDArray joined(OpCall call) {
        try {
            return call.results()[0];
        } catch (RuntimeException e) {
            throw new ND4JIllegalStateException(e.getMessage(), e);
        }
    }

    /** Returns the slices at the given positions along an axis. */
    static INDArray take(INDArray source, int axis, long[] positions, char order) {
        return take(source, axis, positions, NDArrays.uninitialized(
                source.dataType(), takenShape(source, axis, positions), order));
    }

    static INDArray take(INDArray source, int axis, long[] positions, INDArray target) {
        for (long position : positions) {
            if (position < 0 || position >= source.size(axis)) {
                throw new IllegalArgumentException("Index " + position + " on axis " + axis
                        + " is out of range for shape " + Arrays.toString(source.shape()));
            }
        }
        if (!target.isEmpty()) {
            withList(callOn(GATHER, source), positions).ints(axis).out(target).run();
        }
        return target;
    }

    static long[] takenShape(INDArray source, int axis, long[] positions) {
        long[] shape = source.shape().clone();
        shape[axis] = positions.length;
        return shape;
    }

    private static OpCall withList(OpCall call, long[] values) {
        return call.in(Buffers.of(values, DataType.INT64, null), 0, new long[] {values.length}, UNIT_STRIDE);
    }

    /** Returns a copy of each tensor along the dimensions. */
    static INDArray[] tear(INDArray array, int[] dimensions) {
        long[] shape = IntStream.of(dimensions).sorted().distinct().mapToLong(array::size).toArray();
        INDArray[] tensors = new INDArray[Math.toIntExact(countTensors(array, dimensions))];
        for (int index = 0; index < tensors.length; index++) {
            tensors[index] = NDArrays.uninitialized(array.dataType(), shape, 'c');
            copy(array.tensorAlongDimension(index, dimensions).reshape('c', shape), tensors[index]);
        }
        return tensors;
    }

    private static long countTensors(INDArray array, int[] dimensions) {
        return array.isEmpty() ? 0 : array.length() / array.tensorAlongDimension(0, dimensions).length();
    }

    static INDArray sort(INDArray array, boolean descending, int[] dimensions) {
        OpChecks.requireInScope("sort", array);
        SORT.call().out(array).ints(dimensions).bools(descending).run();
        return array;
    }

    /** Shuffles each array's tensors along its dimensions, or a vector's elements, all in the same way. */
    static void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        if (arrays.isEmpty() || dimensions.size() != 1 && dimensions.size() != arrays.size()) {
            throw new IllegalStateException(
                    "Cannot shuffle " + arrays.size() + " arrays with " + dimensions.size() + " lists of dimensions");
        }
        int[][] along = new int[arrays.size()][];
        long[] counts = new long[arrays.size()];
        for (int i = 0; i < along.length; i++) {
            INDArray array = arrays.get(i);
            OpChecks.requireInScope("shuffle", array);
            along[i] = array.rank() <= 1 ? new int[0] : dimensions.get(dimensions.size() == 1 ? 0 : i);
            counts[i] = along[i].length == 0 ? array.length() : countTensors(array, along[i]);
        }
        if (Arrays.stream(counts).distinct().count() > 1) {
            throw new ND4JIllegalStateException(
                    "Cannot shuffle arrays alike that have " + Arrays.toString(counts) + " tensors");
        }
        if (counts[0] > 1) {
            long[] sources = randomPairs(Math.toIntExact(counts[0]), random);
            for (int i = 0; i < along.length; i++) {
                withList(REORDER.call(), sources).ints(along[i]).out(arrays.get(i)).run();
            }
        }
    }

    /**
     * Returns the permutation that nd4j-native makes from this generator: each even position trades places with a
     * random odd one, and if the count is odd the last position takes over the partner of a random even one.
     */
    private static long[] randomPairs(int count, Random random) {
        List<Integer> partners = new ArrayList<>();
        for (int odd = 1; odd < count; odd += 2) {
            partners.add(odd);
        }
        Collections.shuffle(partners, random);
        int replaced = count % 2 == 0 ? -1 : random.nextInt(partners.size());
        long[] sources = new long[count];
        Arrays.setAll(sources, position -> position);
        for (int pair = 0; pair < partners.size(); pair++) {
            int even = pair == replaced ? count - 1 : 2 * pair;
            sources[even] = partners.get(pair);
            sources[partners.get(pair)] = even;
        }
        return sources;
    }
}
