package dev.nd4jrust.tests.blas;

import static dev.nd4jrust.tests.reference.Matrices.assertOrthonormal;
import static dev.nd4jrust.tests.reference.Matrices.diagonal;
import static dev.nd4jrust.tests.reference.Matrices.product;
import static dev.nd4jrust.tests.reference.Matrices.random;
import static dev.nd4jrust.tests.reference.Matrices.transpose;
import static dev.nd4jrust.tests.reference.Matrices.triangle;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

final class LapackTest {
    private static final List<Values> MATRICES =
            List.of(random(1, 1, 1), random(2, 6, 6), random(3, 19, 5), random(4, 3, 8));
    private static final Values POSITIVE_DEFINITE = product(transpose(random(5, 12, 7)), random(5, 12, 7));

    private final Lapack lapack = Nd4j.getBlasWrapper().lapack();

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void luMultipliesBack(Form form) {
        for (Values matrix : MATRICES) {
            INDArray factors = form.array(matrix);
            INDArray pivots = lapack.getrf(factors);
            Values p = Values.of(lapack.getPFactor(matrix.size(0), pivots));
            Values l = Values.of(lapack.getLFactor(factors));
            form.assertNear("P L U of " + matrix, matrix, product(p, l, Values.of(lapack.getUFactor(factors))));
        }
    }

    @Test
    void pivotsAndSignsAreThoseOfNd4jNative() {
        for (Values matrix : MATRICES.subList(0, 3)) {
            Reference.Task<List<Values>> task = () -> {
                Lapack running = Nd4j.getBlasWrapper().lapack();
                INDArray factors = matrix.toArray();
                // nd4j-native describes its pivots to ops as reals, so only their buffer can be trusted.
                INDArray pivots = Nd4j.createFromArray(running.getrf(factors).data().asInt());
                INDArray q = matrix.toArray();
                INDArray r = Nd4j.zeros(DataType.DOUBLE, q.columns(), q.columns());
                running.geqrf(q, r);
                return Values.ofAll(factors, pivots, q, r);
            };
            Agreement.assertAgree("getrf and geqrf of " + matrix, Reference.call(task), task.run());
        }
    }

    @Test
    void aSingularMatrixHasFactors() {
        INDArray factors = Nd4j.createFromArray(new double[][] {{0, 1, 2}, {0, 2, 4}, {0, 4, 8}});
        assertArrayEquals(new int[] {1, 3, 3}, lapack.getrf(factors).toIntVector());
        assertArrayEquals(new double[][] {{0, 1, 2}, {0, 4, 8}, {0, 0.5, 0}}, factors.toDoubleMatrix());
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void qrMultipliesBack(Form form) {
        for (Values matrix : MATRICES.subList(0, 3)) {
            INDArray q = form.array(matrix);
            INDArray r = form.unwritten(q.columns(), q.columns());
            lapack.geqrf(q, r);
            assertOrthonormal("Q", Values.of(q));
            form.assertNear("Q R of " + matrix, matrix, product(Values.of(q), Values.of(r)));
            form.assertNear("R", triangle(Values.of(r), true, 0), r);
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void choleskyReadsOneTriangleAndZeroesTheOther(Form form) {
        for (boolean lower : new boolean[] {true, false}) {
            INDArray factor = form.array(triangle(POSITIVE_DEFINITE, !lower, Double.NaN));
            lapack.potrf(factor, lower);
            Values l = lower ? Values.of(factor) : transpose(Values.of(factor));
            form.assertNear("L", triangle(l, false, 0), l);
            form.assertNear("L Lt", POSITIVE_DEFINITE, product(l, transpose(l)));
        }
    }

    @Test
    void choleskyNamesTheMinorThatIsNotPositive() {
        double[][] indefinite = {{4, 2, 0}, {2, -1, 0}, {0, 0, 1}};
        INDArray matrix = Nd4j.createFromArray(indefinite);
        assertEquals(2, assertThrows(BlasException.class, () -> lapack.potrf(matrix, true)).getErrorCode());
        assertArrayEquals(indefinite, matrix.toDoubleMatrix());
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void eigenvectorsReplaceTheMatrix(Form form) {
        int order = POSITIVE_DEFINITE.size(0);
        for (char half : "UL".toCharArray()) {
            INDArray vectors = form.array(triangle(POSITIVE_DEFINITE, half == 'U', Double.NaN));
            INDArray alone = form.unwritten(1, order);
            INDArray values = form.unwritten(order);
            assertEquals(0, lapack.syev('N', half, vectors, alone));
            assertEquals(0, lapack.syev('V', half, vectors, values));
            Values v = Values.of(vectors);
            assertOrthonormal("V", v);
            Values scales = diagonal(Values.of(values), order, order);
            form.assertNear("V D Vt", POSITIVE_DEFINITE, product(v, scales, transpose(v)));
            form.assertNear("values alone", Values.of(values), alone);
            assertArrayEquals(Arrays.stream(values.toDoubleVector()).sorted().toArray(), values.toDoubleVector());
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void singularVectorsAreFullOrThinOrLeftOut(Form form) {
        for (Values matrix : MATRICES) {
            int rows = matrix.size(0);
            int columns = matrix.size(1);
            int count = Math.min(rows, columns);
            for (boolean full : new boolean[] {true, false}) {
                INDArray values = form.unwritten(count);
                INDArray u = form.unwritten(rows, full ? rows : count);
                INDArray vt = form.unwritten(full ? columns : count, columns);
                lapack.gesvd(form.array(matrix), values, u, vt);
                assertOrthonormal("U", Values.of(u));
                assertOrthonormal("V", transpose(Values.of(vt)));
                Values scales = diagonal(Values.of(values), u.columns(), vt.rows());
                form.assertNear("U S Vt of " + matrix, matrix, product(Values.of(u), scales, Values.of(vt)));

                INDArray again = form.unwritten(count);
                INDArray alone = form.unwritten(vt.shape());
                lapack.gesvd(form.array(matrix), again, null, alone);
                form.assertNear("values without U", Values.of(values), again);
                Values v = transpose(Values.of(alone));
                Values gram = product(v, transpose(scales), scales, transpose(v));
                form.assertNear("Vt without U", product(transpose(matrix), matrix), gram);
            }
        }
    }

    @Test
    void refusesOutputsThatDoNotFit() {
        INDArray tall = Nd4j.ones(4, 3);
        assertThrows(RuntimeException.class, () -> lapack.gesvd(tall, Nd4j.zeros(2), null, null));
        assertThrows(RuntimeException.class, () -> lapack.gesvd(tall, Nd4j.zeros(3), Nd4j.zeros(3, 3), null));
        assertThrows(RuntimeException.class, () -> lapack.potrf(tall, true));
        assertThrows(BlasException.class, () -> lapack.geqrf(tall, Nd4j.zeros(4, 4)));
        assertThrows(BlasException.class, () -> lapack.syev('V', 'L', tall, Nd4j.zeros(3)));
    }
}
