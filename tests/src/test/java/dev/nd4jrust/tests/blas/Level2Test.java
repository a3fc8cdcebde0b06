package dev.nd4jrust.tests.blas;

import static dev.nd4jrust.tests.reference.Matrices.matrix;
import static dev.nd4jrust.tests.reference.Matrices.product;
import static dev.nd4jrust.tests.reference.Matrices.random;
import static dev.nd4jrust.tests.reference.Matrices.sum;
import static dev.nd4jrust.tests.reference.Matrices.transpose;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.nd4jrust.tests.reference.Values;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

final class Level2Test {
    private static final int ORDER = 6;
    private static final Values X = random(11, ORDER, 1);
    private static final Values Y = random(12, ORDER, 1);

    private final Level2 blas = Nd4j.getBlasWrapper().level2();

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesByAGeneralMatrix(Form form) {
        Values a = random(1, ORDER, 4);
        Values x = random(2, 4, 1);
        Values expected = sum(2, product(a, x), -1, Y);
        check(form, "gemv", Y, expected, y -> blas.gemv('f', 'N', 2, form.array(a), form.array(x), -1, y));
        check(form, "gemv T", Y, expected, y -> blas.gemv('c', 'T', 2, form.array(transpose(a)), form.array(x), -1, y));

        INDArray updated = form.array(a);
        blas.ger('f', 3, form.array(Y.reshape(ORDER)), form.array(transpose(x)), updated);
        form.assertNear("ger", sum(1, a, 3, product(Y, transpose(x))), updated);
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesByABandMatrix(Form form) {
        int below = 2;
        int above = 1;
        Values band = random(1, below + above + 2, 4);
        Values a = matrix(ORDER, 4, (i, j) -> i - j <= below && j - i <= above ? band.at(above + i - j, j) : 0);
        Values x = random(2, 4, 1);
        check(form, "gbmv", Y, sum(2, product(a, x), 3, Y),
                y -> blas.gbmv('f', 'N', below, above, 2, form.array(band), form.array(x), 3, y));
        check(form, "gbmv T", x.map(element -> Double.NaN), product(transpose(a), Y),
                y -> blas.gbmv('f', 'T', below, above, 1, form.array(band), form.array(Y), 0, y));
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesByASymmetricMatrix(Form form) {
        for (Triangular a : Triangular.all(ORDER, 2)) {
            Values expected = sum(2, product(a.symmetric(), X), 3, Y);
            INDArray x = form.array(X);
            INDArray packed = form.array(a.packed(a.full()));
            check(form, "symv" + a, Y, expected, y -> blas.symv('f', a.triangle, 2, form.array(a.full()), x, 3, y));
            check(form, "sbmv" + a, Y, expected, y -> blas.sbmv('f', a.triangle, 2, form.array(a.band()), x, 3, y));
            check(form, "spmv" + a, Y, expected, y -> blas.spmv('f', a.triangle, 2, packed, x, 3, y));
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void updatesOneTriangle(Form form) {
        for (Triangular a : Triangular.all(ORDER, ORDER)) {
            Values once = sum(1, a.full(), 2, product(X, transpose(X)));
            Values twice = sum(1, once, 1, sum(3, product(X, transpose(Y)), 3, product(Y, transpose(X))));
            INDArray full = form.array(a.full());
            INDArray packed = form.array(a.packed(a.full()));
            blas.syr('f', a.triangle, ORDER, 2, form.array(X), full);
            blas.spr('f', a.triangle, 2, form.array(X), packed);
            form.assertNear("syr" + a, once, full);
            form.assertNear("spr" + a, a.packed(once), packed);
            blas.syr2('f', a.triangle, 3, form.array(X), form.array(Y), full);
            blas.spr2('f', a.triangle, 3, form.array(X), form.array(Y), packed);
            form.assertNear("syr2" + a, twice, full);
            form.assertNear("spr2" + a, a.packed(twice), packed);
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesAndSolvesByATriangle(Form form) {
        for (Triangular a : Triangular.all(ORDER, 2)) {
            Values image = product(a.operator(), X);
            INDArray full = form.array(a.full());
            INDArray band = form.array(a.band());
            INDArray packed = form.array(a.packed(a.full()));
            check(form, "trmv" + a, X, image, x -> blas.trmv('f', a.triangle, a.transpose, a.diagonal, full, x));
            check(form, "tbmv" + a, X, image, x -> blas.tbmv('f', a.triangle, a.transpose, a.diagonal, band, x));
            check(form, "tpmv" + a, X, image, x -> blas.tpmv('f', a.triangle, a.transpose, a.diagonal, packed, x));
            check(form, "trsv" + a, image, X, x -> blas.trsv('f', a.triangle, a.transpose, a.diagonal, full, x));
            check(form, "tbsv" + a, image, X, x -> blas.tbsv('f', a.triangle, a.transpose, a.diagonal, band, x));
            check(form, "tpsv" + a, image, X, x -> blas.tpsv('f', a.triangle, a.transpose, a.diagonal, packed, x));
        }
    }

    /** The vectors are too long for the stack, and the strips too short for a register. */
    @ParameterizedTest
    @MethodSource(Form.ALL)
    void worksOnALongNarrowBand(Form form) {
        Values x = random(3, 40, 1);
        for (Triangular a : Triangular.all(x.length(), 2)) {
            INDArray band = form.array(a.band());
            Values image = product(a.operator(), x);
            check(form, "tbmv" + a, x, image, y -> blas.tbmv('f', a.triangle, a.transpose, a.diagonal, band, y));
            check(form, "tbsv" + a, image, x, y -> blas.tbsv('f', a.triangle, a.transpose, a.diagonal, band, y));
        }
    }

    /** The order fills many vectors, leaves a tail, and is cut into parts for threads. */
    @Test
    void worksOnALargeTriangle() {
        int order = 371;
        Values x = random(3, order, 1);
        Form form = Form.all().filter(each -> each.toString().equals("DOUBLE C_ORDER")).findFirst().orElseThrow();
        for (Triangular a : Triangular.all(order, order).subList(0, 2)) {
            INDArray full = form.array(a.full());
            INDArray packed = form.array(a.packed(a.full()));
            Values image = product(a.symmetric(), x);
            check(form, "symv" + a, x, image, y -> blas.symv('f', a.triangle, 1, full, form.array(x), 0, y));
            check(form, "spmv" + a, x, image, y -> blas.spmv('f', a.triangle, 1, packed, form.array(x), 0, y));
            check(form, "trmv" + a, x, product(a.operator(), x), y -> blas.trmv('f', a.triangle, 'N', 'N', full, y));

            Values updated = sum(1, a.full(), 2, product(x, transpose(x)));
            blas.syr('f', a.triangle, order, 2, form.array(x), full);
            blas.spr('f', a.triangle, 2, form.array(x), packed);
            form.assertNear("syr" + a, updated, full);
            form.assertNear("spr" + a, a.packed(updated), packed);
        }
    }

    @Test
    void refusesShapesThatDoNotFit() {
        INDArray square = Nd4j.ones(3, 3);
        assertThrows(RuntimeException.class, () -> blas.gemv('f', 'N', 1, square, Nd4j.ones(4), 0, Nd4j.ones(3)));
        assertThrows(RuntimeException.class, () -> blas.gemv('f', 'N', 1, square, Nd4j.ones(3), 0, Nd4j.ones(4)));
        assertThrows(RuntimeException.class, () -> blas.trsv('f', 'U', 'N', 'N', square, Nd4j.ones(4)));
        assertThrows(RuntimeException.class, () -> blas.tpmv('f', 'U', 'N', 'N', Nd4j.ones(5), Nd4j.ones(3)));
        assertThrows(RuntimeException.class, () -> blas.gbmv('f', 'N', 2, 2, 1, square, Nd4j.ones(3), 0, Nd4j.ones(3)));
    }

    /** Has a routine update a plain vector, a row and a column. */
    private static void check(Form form, String what, Values before, Values after, Consumer<INDArray> routine) {
        long length = before.length();
        for (long[] shape : new long[][] {{length}, {1, length}, {length, 1}}) {
            INDArray vector = form.array(before.reshape(shape));
            routine.accept(vector);
            form.assertNear(what, after, vector);
        }
    }
}
