package dev.nd4jrust.tests.blas;

import static dev.nd4jrust.tests.reference.Matrices.product;
import static dev.nd4jrust.tests.reference.Matrices.random;
import static dev.nd4jrust.tests.reference.Matrices.sum;
import static dev.nd4jrust.tests.reference.Matrices.transpose;

import dev.nd4jrust.tests.reference.Values;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

final class Level3Test {
    private static final int ORDER = 7;
    private static final Values B = random(21, ORDER, 4);
    private static final Values C = random(22, ORDER, 4);

    private final Level3 blas = Nd4j.getBlasWrapper().level3();

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesGeneralMatrices(Form form) {
        Values a = random(1, ORDER, 5);
        Values b = random(2, 5, 4);
        for (int flags = 0; flags < 4; flags++) {
            boolean transposeA = flags % 2 == 1;
            boolean transposeB = flags / 2 == 1;
            INDArray left = form.array(transposedIf(transposeA, a));
            INDArray right = form.array(transposedIf(transposeB, b));
            INDArray c = form.array(C);
            blas.gemm(left, right, c, transposeA, transposeB, 2, -1);
            form.assertNear("gemm", sum(2, product(a, b), -1, C), c);

            INDArray fresh = form.unwritten(ORDER, 4);
            blas.gemm('f', transposeA ? 'T' : 'N', transposeB ? 't' : 'n', 1, left, right, 0, fresh);
            form.assertNear("gemm by letters", product(a, b), fresh);
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesByASymmetricMatrix(Form form) {
        for (Triangular a : Triangular.all(ORDER, ORDER)) {
            boolean right = a.transpose == 'T';
            INDArray c = form.array(transposedIf(right, C));
            INDArray b = form.array(transposedIf(right, B));
            blas.symm('f', right ? 'R' : 'L', a.triangle, 2, form.array(a.full()), b, 3, c);
            form.assertNear("symm" + a, transposedIf(right, sum(2, product(a.symmetric(), B), 3, C)), c);
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void updatesOneTriangle(Form form) {
        for (Triangular old : Triangular.all(ORDER, ORDER)) {
            INDArray a = form.array(transposedIf(old.transpose == 'T', B));
            INDArray b = form.array(transposedIf(old.transpose == 'T', C));
            INDArray c = form.unwritten(ORDER, ORDER);
            blas.syrk('f', old.triangle, old.transpose, 1, a, 0, c);
            form.assertNear("syrk" + old, old.keepTriangle(product(B, transpose(B))), c);

            c = form.array(old.full());
            blas.syr2k('f', old.triangle, old.transpose, 2, a, b, 3, c);
            Values update = sum(2, product(B, transpose(C)), 2, product(C, transpose(B)));
            form.assertNear("syr2k" + old, sum(1, update, 3, old.full()), c);
        }
    }

    @ParameterizedTest
    @MethodSource(Form.ALL)
    void multipliesAndSolvesByATriangle(Form form) {
        for (Triangular a : Triangular.all(ORDER, ORDER)) {
            for (char side : "LR".toCharArray()) {
                Values start = transposedIf(side == 'R', B);
                Values image = side == 'L' ? product(a.operator(), start) : product(start, a.operator());
                INDArray b = form.array(start);
                blas.trmm('f', side, a.triangle, a.transpose, a.diagonal, 2, form.array(a.full()), b, null);
                form.assertNear("trmm " + side + a, image.map(element -> 2 * element), b);
                blas.trsm('f', side, a.triangle, a.transpose, a.diagonal, 0.5, form.array(a.full()), b);
                form.assertNear("trsm " + side + a, start, b);
            }
        }
    }

    private static Values transposedIf(boolean transposed, Values matrix) {
        return transposed ? transpose(matrix) : matrix;
    }
}
