package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.newAxis;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import dev.nd4jrust.tests.reference.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;

/** Views of random arrays have nd4j-native's shapes, strides, orders, offsets and elements. */
final class ViewsAgreeTest {
    private static final int CASES = 600;

    enum View {
        GET,
        SLICE,
        PERMUTE,
        TRANSPOSE,
        RESHAPE,
        TENSOR_ALONG_DIMENSION,
        ROW,
        COLUMN,
        SCALAR,
        DUP,
        LIKE
    }

    @ParameterizedTest
    @EnumSource
    void agreesWithNd4jNative(View view) {
        Reference.Task<List<String>> task = () ->
                IntStream.range(0, CASES).mapToObj(seed -> describe(view, seed)).collect(Collectors.toList());
        List<String> expected = Reference.call(task);
        List<String> actual = task.run();
        for (int seed = 0; seed < CASES; seed++) {
            assertEquals(expected.get(seed), actual.get(seed), "seed " + seed);
        }
    }

    private static String describe(View view, int seed) {
        Random random = new Random(seed * 7919L);
        boolean matrix = view == View.ROW || view == View.COLUMN;
        long[] shape = random.longs(matrix ? 2 : 2 + random.nextInt(3), 1, 5).toArray();
        // nd4j-native's get() mistakes some parts of a view for empty.
        INDArray source = source(shape, random, view != View.GET && view != View.SLICE);
        return describe(source) + " gives " + describe(apply(view, source, random));
    }

    private static String describe(INDArray array) {
        double[] elements = LongStream.range(0, array.length()).mapToDouble(array::getDouble).toArray();
        return Arrays.toString(array.shapeInfoDataBuffer().asLong()) + " at " + array.offset()
                + (array.isView() ? " view " : " ") + Arrays.toString(elements);
    }

    /** A whole array in either order, or if views are wanted perhaps part of a larger one. */
    private static INDArray source(long[] shape, Random random, boolean views) {
        char order = random.nextBoolean() ? 'c' : 'f';
        long step = views ? 1 + random.nextInt(2) : 1;
        long[] whole = LongStream.of(shape).map(size -> size * step).toArray();
        long[] strides = Nd4j.getStrides(whole, order);
        double[] values = LongStream.range(0, 3 + LongStream.of(whole).reduce(1, (a, b) -> a * b))
                .asDoubleStream()
                .toArray();
        if (!views || step == 1 && random.nextBoolean()) {
            return Nd4j.create(Arrays.copyOf(values, values.length - 3), shape, order);
        }
        long[] spread = LongStream.of(strides).map(stride -> stride * step).toArray();
        return Nd4j.create(Nd4j.createBuffer(values), shape, spread, 3, order);
    }

    private static INDArray apply(View view, INDArray source, Random random) {
        int axis = random.nextInt(source.rank());
        char order = random.nextBoolean() ? 'c' : 'f';
        switch (view) {
            case GET:
                return source.get(indices(source, random));
            case SLICE:
                return source.slice(random.nextInt((int) source.size(axis)), axis);
            case PERMUTE:
                return source.permute(shuffledAxes(source, random));
            case TRANSPOSE:
                return source.transpose();
            case RESHAPE:
                // Where it must copy an F-ordered array in F order, nd4j-native scrambles the elements.
                return source.reshape(source.isView() ? 'c' : order, factors(source.length(), random));
            case TENSOR_ALONG_DIMENSION:
                int[] along = Arrays.copyOf(shuffledAxes(source, random), 1 + axis);
                return source.tensorAlongDimension(random.nextInt((int) source.tensorsAlongDimension(along)), along);
            case ROW:
                return source.getRow(random.nextInt(source.rows()));
            case COLUMN:
                return source.getColumn(random.nextInt(source.columns()));
            case SCALAR:
                return source.getScalar(random.nextInt((int) source.length()));
            case DUP:
                return source.dup(order);
            default:
                return source.like();
        }
    }

    private static INDArrayIndex[] indices(INDArray source, Random random) {
        List<INDArrayIndex> indices = new ArrayList<>();
        boolean added = false;
        for (long size : source.shape()) {
            int first = random.nextInt((int) size);
            int last = first + random.nextInt((int) size - first);
            if (random.nextInt(6) == 0) {
                indices.add(newAxis());
                added = true;
            }
            // After a new axis, nd4j-native applies all() to the wrong one.
            INDArrayIndex range = interval(first, 1 + random.nextInt(2), last, true);
            indices.add(List.of(point(first), range, all()).get(random.nextInt(added ? 2 : 3)));
        }
        return indices.toArray(new INDArrayIndex[0]);
    }

    private static int[] shuffledAxes(INDArray source, Random random) {
        List<Integer> axes = IntStream.range(0, source.rank()).boxed().collect(Collectors.toList());
        Collections.shuffle(axes, random);
        return axes.stream().mapToInt(Integer::intValue).toArray();
    }

    private static long[] factors(long length, Random random) {
        long[] shape = new long[1 + random.nextInt(4)];
        Arrays.fill(shape, 1);
        long rest = length;
        for (long prime = 2; rest > 1; prime++) {
            for (; rest % prime == 0; rest /= prime) {
                shape[random.nextInt(shape.length)] *= prime;
            }
        }
        return shape;
    }
}
