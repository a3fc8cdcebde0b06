package dev.nd4jrust.tests.reference;

import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;

/** Textbook matrix arithmetic in doubles, on the last two axes. It is the oracle for BLAS and the decompositions. */
public final class Matrices {
    private Matrices() {
    }

    /** Computes each element from its row and column. */
    public static Values matrix(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
        long[] shape = {rows, columns};
        return Values.tabulate(DataType.DOUBLE, shape, at -> element.applyAsDouble((int) at[0], (int) at[1]));
    }

    /** Reals between -1 and 1 that FLOAT holds exactly. */
    public static Values random(long seed, long... shape) {
        Random random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
        return Values.tabulate(DataType.DOUBLE, shape, at -> 2 * random.nextFloat() - 1);
    }

    /** Multiplies two batches of one shape, or three or more from left to right. */
    public static Values product(Values first, Values second, Values... more) {
        int last = first.shape().length - 1;
        long[] shape = first.shape();
        shape[last] = second.size(-1);
        Values result = Values.tabulate(DataType.DOUBLE, shape, at -> IntStream.range(0, first.size(-1))
                .mapToDouble(k -> first.at(with(at, last, k)) * second.at(with(at, last - 1, k)))
                .sum());
        for (Values next : more) {
            result = product(result, next);
        }
        return result;
    }

    /** Exchanges the last two axes. */
    public static Values transpose(Values matrices) {
        return Values.tabulate(matrices.type(), swapped(matrices.shape()), at -> matrices.at(swapped(at)));
    }

    /** Returns {@code alpha * first + beta * second}, in the shape of the first. */
    public static Values sum(double alpha, Values first, double beta, Values second) {
        double[] elements = IntStream.range(0, first.length())
                .mapToDouble(k -> alpha * first.real(k) + beta * second.real(k))
                .toArray();
        return Values.ofReals(DataType.DOUBLE, first.shape(), elements);
    }

    /** Makes a matrix for each vector of a batch, with that vector on its diagonal. */
    public static Values diagonal(Values vectors, int rows, int columns) {
        int rank = vectors.shape().length;
        long[] shape = Arrays.copyOf(vectors.shape(), rank + 1);
        shape[rank - 1] = rows;
        shape[rank] = columns;
        return Values.tabulate(DataType.DOUBLE, shape,
                at -> at[rank - 1] == at[rank] ? vectors.at(Arrays.copyOf(at, rank)) : 0);
    }

    /** Keeps the upper or the lower triangle, with the diagonal, and fills the rest. */
    public static Values triangle(Values matrices, boolean upper, double fill) {
        int last = matrices.shape().length - 1;
        return Values.tabulate(matrices.type(), matrices.shape(),
                at -> (upper ? at[last - 1] <= at[last] : at[last - 1] >= at[last]) ? matrices.at(at) : fill);
    }

    /** Asserts that the columns of each matrix have length 1 and are at right angles. */
    public static void assertOrthonormal(String what, Values matrices) {
        Values gram = product(transpose(matrices), matrices);
        int last = gram.shape().length - 1;
        Values identity = Values.tabulate(DataType.DOUBLE, gram.shape(), at -> at[last - 1] == at[last] ? 1 : 0);
        Agreement.assertElements(what, identity, gram, Agreement.tolerance(matrices.type()));
    }

    private static long[] with(long[] index, int axis, long value) {
        long[] changed = index.clone();
        changed[axis] = value;
        return changed;
    }

    private static long[] swapped(long[] index) {
        int last = index.length - 1;
        return with(with(index, last, index[last - 1]), last - 1, index[last]);
    }
}
