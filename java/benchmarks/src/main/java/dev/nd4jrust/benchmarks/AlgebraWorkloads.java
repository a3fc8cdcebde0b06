package dev.nd4jrust.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** BLAS and LAPACK, in FLOAT and DOUBLE. */
final class AlgebraWorkloads {
    private static final List<DataType> TYPES = List.of(DataType.FLOAT, DataType.DOUBLE);

    /** Each is rows, depth and columns. */
    private static final int[][] PRODUCTS = {
        {16, 16, 16}, {64, 64, 64}, {256, 256, 256}, {2000, 2000, 2000},
        {1, 1000, 1000}, {4000, 500, 16}, {32, 4000, 32},
    };
    private static final int[] FACTORED_SIDES = {16, 2000};
    /** Eigenvalues and singular values of the largest matrices take nd4j-native too long to repeat. */
    private static final int[] ITERATED_SIDES = {16, 400};

    private AlgebraWorkloads() {
    }

    static List<Workload> products() {
        List<Workload> rows = new ArrayList<>();
        for (DataType type : TYPES) {
            for (int[] sizes : PRODUCTS) {
                rows.add(product(type, sizes[0], sizes[1], sizes[2]));
            }
            rows.add(batchedProduct(type, 64, 48));
        }
        return rows;
    }

    static List<Workload> decompositions() {
        List<Workload> rows = new ArrayList<>();
        for (DataType type : TYPES) {
            for (int side : FACTORED_SIDES) {
                rows.add(decomposition("getrf", type, side, AlgebraWorkloads::lu));
                rows.add(decomposition("potrf", type, side, AlgebraWorkloads::cholesky));
                rows.add(decomposition("geqrf", type, side, AlgebraWorkloads::qr));
            }
            for (int side : ITERATED_SIDES) {
                rows.add(decomposition("syev", type, side, AlgebraWorkloads::eigenvalues));
                rows.add(decomposition("gesvd", type, side, AlgebraWorkloads::singularValues));
            }
        }
        return rows;
    }

    private static Workload product(DataType type, int rows, int depth, int columns) {
        return new Workload(String.format("%s %dx%d by %dx%d", type, rows, depth, depth, columns), () -> {
            INDArray left = Operands.positive(1, rows, depth).castTo(type);
            INDArray right = Operands.positive(2, depth, columns).castTo(type);
            return Workload.shared(List.of(left, right), () -> left.mmul(right));
        });
    }

    private static Workload batchedProduct(DataType type, int count, int side) {
        return new Workload(String.format("%s %d pairs of %dx%d", type, count, side, side), () -> {
            INDArray left = Operands.positive(1, count, side, side).castTo(type);
            INDArray right = Operands.positive(2, count, side, side).castTo(type);
            return Workload.shared(List.of(left, right), () -> Nd4j.linalg().matmul(left, right));
        });
    }

    /** The routine gets a copy, in LAPACK's order, of a symmetric matrix whose diagonal dominates. */
    private static Workload decomposition(String name, DataType type, int side, Function<INDArray, Object> routine) {
        return new Workload(String.format("%s %s of %dx%d", type, name, side, side), () -> {
            INDArray half = Operands.positive(1, side, side).castTo(type);
            INDArray matrix = half.add(half.transpose()).addi(Nd4j.eye(side).castTo(type).muli(4 * side)).dup('f');
            return () -> routine.apply(matrix.dup('f'));
        });
    }

    private static Lapack lapack() {
        return Nd4j.getBlasWrapper().lapack();
    }

    private static INDArray lu(INDArray matrix) {
        lapack().getrf(matrix);
        return matrix;
    }

    private static INDArray cholesky(INDArray matrix) {
        lapack().potrf(matrix, true);
        return matrix;
    }

    /** The signs of R's rows are a convention. */
    private static Supplier<INDArray> qr(INDArray matrix) {
        INDArray triangle = Nd4j.create(matrix.dataType(), matrix.shape(), 'f');
        lapack().geqrf(matrix, triangle);
        return () -> Transforms.abs(triangle);
    }

    private static INDArray eigenvalues(INDArray matrix) {
        INDArray values = Nd4j.create(matrix.dataType(), matrix.rows());
        lapack().syev('V', 'L', matrix, values);
        return values;
    }

    private static INDArray singularValues(INDArray matrix) {
        INDArray values = Nd4j.create(matrix.dataType(), matrix.rows());
        lapack().gesvd(matrix, values, matrix.ulike(), matrix.ulike());
        return values;
    }
}
