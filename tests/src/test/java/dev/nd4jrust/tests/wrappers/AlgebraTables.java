package dev.nd4jrust.tests.wrappers;

import static dev.nd4jrust.tests.wrappers.Namespace.BASE;
import static dev.nd4jrust.tests.wrappers.Namespace.LINALG;
import static dev.nd4jrust.tests.wrappers.Namespace.MATH;
import static dev.nd4jrust.tests.wrappers.Namespace.ND4J;
import static dev.nd4jrust.tests.wrappers.Namespace.NN;
import static dev.nd4jrust.tests.wrappers.Namespace.TRANSFORMS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Values;
import java.util.Arrays;
import java.util.List;

/** The wrappers of products, solvers and decompositions. */
final class AlgebraTables extends Tables {
    private static final Values A = reals("4 1; 2 3");
    private static final Values INVERSE = reals("0.3 -0.1; -0.2 0.4");
    private static final Values DEFINITE = reals("4 2; 2 10");
    private static final Values B = noise(1, 3, 4);

    @Override
    void define() {
        products();
        solvers();
        decompositions();
    }

    private void products() {
        Values expected = product(X, B);
        for (Namespace namespace : List.of(BASE, LINALG)) {
            call(namespace, "mmul", X, B).gives(expected);
            call(namespace, "mmul", transposed(X), B, true, false, false).gives(expected);
            call(namespace, "mmul", X, transposed(B), false, true, true).gives(transposed(expected));
        }
        call(LINALG, "matmul", X, B).gives(expected);
        call(ND4J, "matmul", X, B).gives(expected);
        call(ND4J, "matmul", transposed(X), B, true, false, true).gives(transposed(expected));
        call(ND4J, "gemm", X, transposed(B), false, true).gives(expected);
        call(ND4J, "gemm", X, B, expected.map(x -> 1), false, false, 2.0, 3.0).overwriting()
                .gives(expected.map(x -> 2 * x + 3));
        call(ND4J, "tensorMmul", X, B, new int[][] {{1}, {0}}).gives(expected);
        call(ND4J, "tensorMmul", X, B, noise(2, 2, 4), new int[][] {{1}, {0}}).overwriting().gives(expected);
        call(BASE, "tensorMmul", X, B, list(1), list(0)).gives(expected);
        call(BASE, "tensorMmul", X, transposed(B), list(1), list(1), false, false, false).gives(expected);
        call(BASE, "tensorMmul", X, transposed(Y), list(0, 1), list(1, 0)).gives(scalar(dot(X.reals(), Y.reals())))
                .throwsIn(Form.LOADED);
        call(BASE, "batchMmul", all(X, Y), all(B, B)).gives(expected, product(Y, B));
        call(BASE, "batchMmul", all(transposed(X)), all(transposed(B)), true, true).gives(expected);
        for (Namespace namespace : List.of(MATH, LINALG, TRANSFORMS)) {
            call(namespace, "cross", reals("1 2 3"), reals("4 5 7")).gives(reals("-1 5 -3"));
        }
        Values bias = reals("0.5 -1 2 0.25");
        Values affine = zip(expected, bias, Double::sum);
        call(NN, "linear", X, B, bias).gives(affine);
        call(NN, "reluLayer", X, B, bias).gives(affine.map(x -> Math.max(x, 0)));
        call(TRANSFORMS, "mpow", A, 5, true).gives(product(A, product(product(A, A), product(A, A))));
        call(TRANSFORMS, "mpow", A, -2, true).gives(product(INVERSE, INVERSE));
    }

    private void solvers() {
        for (Namespace namespace : List.of(MATH, LINALG)) {
            call(namespace, "matrixDeterminant", A).gives(scalar(10));
            call(namespace, "matrixInverse", A).gives(INVERSE);
        }
        call(LINALG, "solve", A, X).gives(product(INVERSE, X));
        call(LINALG, "solve", A, X, true).gives(product(transposed(INVERSE), X));
        call(LINALG, "triangularSolve", A, reals("4; 8"), true, false).gives(reals("1; 2"));
        call(LINALG, "triangularSolve", A, reals("4; 7"), false, true).gives(reals("1; 2"));
        call(LINALG, "lstsq", A, X, 0.0).gives(product(INVERSE, X));
        call(LINALG, "lstsq", reals("1; 2"), reals("3; 6"), 1.0, true).gives(reals("2.5").reshape(1, 1));
        call(LINALG, "logdet", DEFINITE.reshape(1, 2, 2)).gives(scalar(Math.log(36)).reshape(1));
    }

    private void decompositions() {
        call(LINALG, "cholesky", DEFINITE).gives(reals("2 0; 1 3"));
        call(LINALG, "lu", A).gives(reals("4 1; 0.5 2.5"));
        Values tall = transposed(X);
        call(LINALG, "qr", tall).satisfies(factors -> assertQr(tall, 2, factors));
        call(LINALG, "qr", tall, true).satisfies(factors -> assertQr(tall, 3, factors));
        Values orthogonal = reals("0 -2; 3 0; 0 0");
        call(LINALG, "svd", orthogonal, false, false).gives(reals("3 2"));
        call(LINALG, "svd", orthogonal, true, true, 16).gives(reals("3 2")).throwsIn(Form.LOADED);
        call(LINALG, "eig", A).throwsInGraph().satisfies(results -> {
            double[] parts = results.get(0).reals();
            Arrays.sort(parts);
            assertArrayEquals(new double[] {0, 0, 2, 5}, parts, 1e-9);
        });
    }

    private static void assertQr(Values matrix, int columns, List<Values> factors) {
        assertEquals(columns, factors.get(0).size(1));
        assertEquals(0, factors.get(1).at(1, 0), 1e-12);
        assertArrayEquals(matrix.reals(), product(factors.get(0), factors.get(1)).reals(), 1e-12);
    }
}
