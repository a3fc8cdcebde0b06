package dev.nd4jrust.tests.ops.records;

import static dev.nd4jrust.tests.reference.Matrices.assertOrthonormal;
import static dev.nd4jrust.tests.reference.Matrices.diagonal;
import static dev.nd4jrust.tests.reference.Matrices.product;
import static dev.nd4jrust.tests.reference.Matrices.sum;
import static dev.nd4jrust.tests.reference.Matrices.transpose;
import static dev.nd4jrust.tests.reference.Matrices.triangle;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.ops.Check;
import dev.nd4jrust.tests.ops.Input;
import dev.nd4jrust.tests.ops.Records;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;

/** nd4j-native takes seconds over large batches and large matrices alike, so the large runs here stay modest. */
final class LinearAlgebraRecords extends Records {
    private static final int BATCH_SCALE = 101;
    private static final int ORDER_SCALE = 13;

    @Override
    protected void define() {
        op("cross").in(reals(grow(2), 3), reals(grow(2), 3)).largeScale(10_001);
        op("cross").in(integers(3), integers(3));
        op("cross").in(reals(4), reals(4)).refused("length 3");
        factors();
        determinants();
        systems();
        leastSquares();
        spectra();
    }

    private void factors() {
        op("lu").in(dominant(grow(2), 4, 4).then(LinearAlgebraRecords::upsideDown)).largeScale(BATCH_SCALE);
        op("lu").in(dominant(grow(3), grow(3))).ints(DataType.INT64.toInt()).largeScale(ORDER_SCALE)
                .costExponent(1.5);
        op("lu").in(realsOf(0, 1, 0, 2).shaped(2, 2)).expect(realsOf(0, 1, 0, 2).shaped(2, 2), intsOf(0, 1));
        op("lu").in(reals(2, 3)).refused("square");

        op("cholesky").in(positiveDefinite(grow(2), 3, 3)).largeScale(BATCH_SCALE);
        op("cholesky").in(realsOf(1e-4, 0, 0, 4e-4).shaped(2, 2)).expect(realsOf(0.01, 0, 0, 0.02).shaped(2, 2));
        op("cholesky").in(realsOf(1, 2, 2, 1).shaped(2, 2)).refused("not positive definite");
        op("cholesky").in(realsOf(2, 1, 0, 2).shaped(2, 2)).refused("symmetric");

        op("qr").in(reals(grow(2), 5, 3)).shapesOnly().satisfies(LinearAlgebraRecords::qr).largeScale(BATCH_SCALE);
        op("qr").in(reals(grow(4), grow(3))).bools(true).shapesOnly().satisfies(LinearAlgebraRecords::qr)
                .largeScale(ORDER_SCALE).costExponent(1.5);
        op("qr").in(reals(2, 4)).expect(reals(2, 2), reals(2, 4)).shapesOnly().satisfies(LinearAlgebraRecords::qr);
    }

    private void determinants() {
        op("matrix_determinant").in(dominant(grow(2), 3, 3).then(LinearAlgebraRecords::upsideDown))
                .largeScale(BATCH_SCALE);
        op("matrix_determinant").in(realsOf(0, 1, 0, 2).shaped(2, 2));
        op("log_matrix_determinant").in(dominant(grow(2), 2, 4, 4)).largeScale(BATCH_SCALE);
        op("log_matrix_determinant").in(realsOf(1, 2, 2, 4).shaped(2, 2)).expect(scalar(Double.NEGATIVE_INFINITY));
        op("logdet").in(positiveDefinite(grow(2), 3, 3)).largeScale(BATCH_SCALE);
    }

    private void systems() {
        op("matrix_inverse").in(dominant(grow(2), 4, 4)).largeScale(BATCH_SCALE);
        op("matrix_inverse").in(realsOf(0, 1e-4, 2e-4, 0).shaped(2, 2)).floatTypes(DataType.DOUBLE, DataType.FLOAT)
                .expect(realsOf(0, 5e3, 1e4, 0).shaped(2, 2));
        op("matrix_inverse").in(realsOf(1, 2, 3, 4, 5, 6, 7, 8, 9).shaped(3, 3)).refused("singular");

        for (boolean adjoint : new boolean[] {false, true}) {
            op("solve").in(dominant(grow(3), grow(3)), reals(grow(3), 2)).bools(adjoint).largeScale(ORDER_SCALE)
                    .costExponent(1.5);
            for (boolean lower : new boolean[] {false, true}) {
                op("triangular_solve").in(dominant(grow(2), 4, 4), reals(grow(2), 4, 4)).bools(lower, adjoint)
                        .largeScale(BATCH_SCALE);
            }
        }
        op("solve").in(dominant(2, 3, 3), reals(2, 3, 1));
        Input matrix = realsOf(1, 2, 0, 4).shaped(2, 2);
        Input right = realsOf(1, 10).shaped(2, 1);
        Input solution = realsOf(1, 2).shaped(2, 1);
        op("solve").in(matrix, right, boolsOf(true).shaped()).expect(solution);
        op("triangular_solve").in(matrix, right, boolsOf(false).shaped(), boolsOf(true).shaped()).expect(solution);
        op("solve").in(realsOf(1, 2, 2, 4).shaped(2, 2), reals(2, 1)).refused("singular");
        op("solve").in(dominant(2, 3, 3), reals(3, 3, 1)).refused("[3, 3, 1]");
    }

    private void leastSquares() {
        for (String name : List.of("lstsq", "solve_ls")) {
            // Any empty input gives Nd4j.empty, which has no shape.
            op(name).in(dominant(grow(2), 6, 3), reals(grow(2), 6, 2)).reals(0.3).bools(true).skip(Check.EMPTY)
                    .largeScale(BATCH_SCALE);
            for (boolean fast : new boolean[] {false, true}) {
                op(name).in(dominant(2, 6, 3), reals(2, 6, 2)).bools(fast).expect(reals(2, 3, 2)).shapesOnly()
                        .satisfies(LinearAlgebraRecords::residualIsOrthogonal);
                op(name).in(realsOf(3, 4).shaped(1, 2), realsOf(25).shaped(1, 1)).bools(fast)
                        .expect(realsOf(3, 4).shaped(2, 1));
                op(name).in(realsOf(1, 1, 1, 1, 1, 1).shaped(3, 2), realsOf(1, 2, 3).shaped(3, 1)).bools(fast)
                        .expect(realsOf(1, 1).shaped(2, 1));
            }
        }
    }

    private void spectra() {
        op("svd").in(reals(grow(2), 4, 3)).ints(0, 0, 16).largeScale(BATCH_SCALE)
                .expectComposed(in -> svdOfCopy(in[0]));
        for (int full = 0; full <= 1; full++) {
            op("svd").in(reals(2, 3, 5)).ints(full, 1, 16)
                    .expect(reals(2, 3), reals(2, 3, 3), reals(2, 5, 3 + 2 * full))
                    .shapesOnly().satisfies(LinearAlgebraRecords::svd);
        }
        op("svd").in(realsOf(0, 3, -4, 0).shaped(2, 2)).bools(false, false).ints(16).expect(realsOf(4, 3));
        op("svd").in(realsOf(1, Double.NaN).shaped(1, 2)).ints(0, 0, 16).refused("finite");

        op("eig").in(reals(grow(5), grow(5))).shapesOnly().satisfies(LinearAlgebraRecords::eigenpairs).largeScale(5)
                .costExponent(1.5);

        op("sqrtm").in(dominant(grow(2), 4, 4).then(root -> product(root, root).as(root.type())))
                .expect(in -> in.get(0)).shapesOnly().largeScale(BATCH_SCALE)
                .satisfies((in, out) -> assertNear("root squared", in.get(0), product(out.get(0), out.get(0))));
        op("sqrtm").in(realsOf(33, 24, 48, 57).shaped(2, 2)).expect(realsOf(5, 2, 4, 7).shaped(2, 2));
        op("sqrtm").in(realsOf(1, 0, 0, -1).shaped(2, 2)).refused("negative eigenvalue");
    }

    /** nd4j-native may overwrite the matrix. */
    private static INDArray[] svdOfCopy(INDArray matrix) {
        return Nd4j.exec(DynamicCustomOp.builder("svd").addInputs(matrix.dup()).addIntegerArguments(0, 0, 16).build());
    }

    /** Well-conditioned matrices with a large positive diagonal. */
    private static Input dominant(long... shape) {
        return reals(shape).between(-1, 1).then(noise -> {
            int last = noise.shape().length - 1;
            return Values.tabulate(noise.type(), noise.shape(),
                    at -> (float) (noise.at(at) + (at[last] == at[last - 1] ? noise.size(-1) + 1 : 0)));
        });
    }

    /** Reverses the rows, so that elimination has to exchange them. */
    private static Values upsideDown(Values batch) {
        return Values.tabulate(batch.type(), batch.shape(), at -> batch.at(at[0], batch.size(1) - 1 - at[1], at[2]));
    }

    private static void qr(List<Values> in, List<Values> out) {
        assertOrthonormal("Q", out.get(0));
        assertNear("R", triangle(out.get(1), true, 0), out.get(1));
        assertNear("Q R", in.get(0), product(out.get(0), out.get(1)));
    }

    private static void svd(List<Values> in, List<Values> out) {
        Values u = out.get(1);
        Values v = out.get(2);
        assertOrthonormal("U", u);
        assertOrthonormal("V", v);
        assertNear("U S Vt", in.get(0), product(u, diagonal(out.get(0), u.size(-1), v.size(-1)), transpose(v)));
    }

    private static void residualIsOrthogonal(List<Values> in, List<Values> out) {
        Values transposed = transpose(in.get(0));
        assertNear("At A x", product(transposed, in.get(1)), product(transposed, in.get(0), out.get(0)));
    }

    private static void eigenpairs(List<Values> in, List<Values> out) {
        Values matrix = in.get(0);
        int order = matrix.size(0);
        Values real = diagonal(part(out.get(0), 0, order), order, order);
        Values imaginary = diagonal(part(out.get(0), 1, order), order, order);
        Values u = part(out.get(1), 0, order, order);
        Values v = part(out.get(1), 1, order, order);
        assertNear("real parts", product(matrix, u).as(matrix.type()),
                sum(1, product(u, real), -1, product(v, imaginary)));
        assertNear("imaginary parts", product(matrix, v).as(matrix.type()),
                sum(1, product(u, imaginary), 1, product(v, real)));
        Values squares = sum(1, product(transpose(u), u), 1, product(transpose(v), v));
        for (int column = 0; column < order; column++) {
            assertEquals(1, squares.at(column, column), Agreement.tolerance(matrix.type()));
        }
    }

    /** The real or the imaginary parts. */
    private static Values part(Values pairs, int which, long... shape) {
        Values rows = pairs.reshape(pairs.length() / 2, 2);
        return Values.tabulate(pairs.type(), new long[] {rows.size(0)}, at -> rows.at(at[0], which)).reshape(shape);
    }

    private static void assertNear(String what, Values expected, Values actual) {
        Agreement.assertElements(what, expected, actual, Agreement.tolerance(expected.type()));
    }
}
