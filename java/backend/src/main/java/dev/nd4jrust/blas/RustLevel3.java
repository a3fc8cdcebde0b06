package dev.nd4jrust.blas;

import static dev.nd4jrust.blas.BlasCalls.finish;
import static dev.nd4jrust.blas.BlasCalls.isRight;
import static dev.nd4jrust.blas.BlasCalls.isTransposed;
import static dev.nd4jrust.blas.BlasCalls.isUnit;
import static dev.nd4jrust.blas.BlasCalls.isUpper;
import static dev.nd4jrust.blas.BlasCalls.start;

import dev.nd4jrust.exec.NativeOp;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.ndarray.INDArray;

/** BLAS on matrices. An array knows its own layout, so the order argument is ignored. */
public final class RustLevel3 implements Level3 {
    private static final NativeOp GEMM = NativeOp.named("rust.gemm");
    private static final NativeOp SYMM = NativeOp.named("rust.symm");
    private static final NativeOp SYRK = NativeOp.named("rust.syrk");
    private static final NativeOp TRMM = NativeOp.named("rust.trmm");
    private static final NativeOp TRSM = NativeOp.named("rust.trsm");

    @Override
    public void gemm(
            char order, char transposeA, char transposeB, double alpha, INDArray a, INDArray b, double beta,
            INDArray c) {
        gemm(a, b, c, isTransposed(transposeA), isTransposed(transposeB), alpha, beta);
    }

    @Override
    public void gemm(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        finish(start(GEMM, a, b, c).in(a).in(b).reals(alpha, beta).bools(transposeA, transposeB), c);
    }

    @Override
    public void symm(
            char order, char side, char triangle, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        finish(start(SYMM, a, b, c).in(a).in(b).reals(alpha, beta).bools(isUpper(triangle), isRight(side)), c);
    }

    @Override
    public void syrk(char order, char triangle, char transpose, double alpha, INDArray a, double beta, INDArray c) {
        finish(start(SYRK, a, c).in(a).reals(alpha, beta).bools(isUpper(triangle), isTransposed(transpose)), c);
    }

    @Override
    public void syr2k(
            char order, char triangle, char transpose, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        boolean[] flags = {isUpper(triangle), isTransposed(transpose)};
        finish(start(SYRK, a, b, c).in(a).in(b).reals(alpha, beta).bools(flags), c);
    }

    /** The product replaces {@code b}, as in BLAS. */
    @Override
    public void trmm(
            char order, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a, INDArray b,
            INDArray ignored) {
        boolean[] flags = {isUpper(triangle), isTransposed(transpose), isUnit(diagonal), isRight(side)};
        finish(start(TRMM, a, b).in(a).reals(alpha).bools(flags), b);
    }

    @Override
    public void trsm(
            char order, char side, char triangle, char transpose, char diagonal, double alpha, INDArray a, INDArray b) {
        boolean[] flags = {isUpper(triangle), isTransposed(transpose), isUnit(diagonal), isRight(side)};
        finish(start(TRSM, a, b).in(a).reals(alpha).bools(flags), b);
    }
}
