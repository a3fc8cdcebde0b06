package dev.nd4jrust.blas;

import static dev.nd4jrust.blas.BlasCalls.finish;
import static dev.nd4jrust.blas.BlasCalls.isTransposed;
import static dev.nd4jrust.blas.BlasCalls.isUnit;
import static dev.nd4jrust.blas.BlasCalls.isUpper;
import static dev.nd4jrust.blas.BlasCalls.start;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * BLAS on a matrix and vectors. An array knows its own layout, so the order argument is ignored.
 *
 * <p>A packed matrix is a vector of one triangle, column by column. A band matrix has a row for each diagonal, the
 * highest first, and each element stays in its column.
 */
public final class RustLevel2 implements Level2 {
    private static final NativeOp GEMV = NativeOp.named("rust.gemv");
    private static final NativeOp GER = NativeOp.named("rust.ger");
    private static final NativeOp GBMV = NativeOp.named("rust.gbmv");
    private static final NativeOp SYMV = NativeOp.named("rust.symv");
    private static final NativeOp SYR = NativeOp.named("rust.syr");
    private static final NativeOp TRMV = NativeOp.named("rust.trmv");
    private static final NativeOp TRSV = NativeOp.named("rust.trsv");

    /** How a triangle is stored. The ops take its ordinal. */
    private enum Storage { FULL, PACKED, BAND }

    @Override
    public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        finish(start(GEMV, a, x, y).in(a).in(x).reals(alpha, beta).bools(isTransposed(transpose)), y);
    }

    @Override
    public void gbmv(
            char order, char transpose, int below, int above, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        finish(start(GBMV, a, x, y).in(a).in(x).ints(below, above).reals(alpha, beta).bools(isTransposed(transpose)),
                y);
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        finish(start(GER, a, x, y).in(x).in(y).reals(alpha), a);
    }

    @Override
    public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        finish(triangle(start(SYMV, a, x, y).in(a).in(x), Storage.BAND, triangle).reals(alpha, beta), y);
    }

    @Override
    public void spmv(char order, char triangle, double alpha, INDArray packed, INDArray x, double beta, INDArray y) {
        finish(triangle(start(SYMV, packed, x, y).in(packed).in(x), Storage.PACKED, triangle).reals(alpha, beta), y);
    }

    @Override
    public void spr(char order, char triangle, double alpha, INDArray x, INDArray packed) {
        finish(triangle(start(SYR, packed, x).in(x), Storage.PACKED, triangle).reals(alpha), packed);
    }

    @Override
    public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray packed) {
        finish(triangle(start(SYR, packed, x, y).in(x).in(y), Storage.PACKED, triangle).reals(alpha), packed);
    }

    @Override
    public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        finish(triangle(start(SYMV, a, x, y).in(a).in(x), Storage.FULL, triangle).reals(alpha, beta), y);
    }

    @Override
    public void syr(char order, char triangle, int ignored, double alpha, INDArray x, INDArray a) {
        finish(triangle(start(SYR, a, x).in(x), Storage.FULL, triangle).reals(alpha), a);
    }

    @Override
    public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        finish(triangle(start(SYR, a, x, y).in(x).in(y), Storage.FULL, triangle).reals(alpha), a);
    }

    @Override
    public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        triangular(TRMV, Storage.BAND, triangle, transpose, diagonal, a, x);
    }

    @Override
    public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        triangular(TRSV, Storage.BAND, triangle, transpose, diagonal, a, x);
    }

    @Override
    public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray packed, INDArray x) {
        triangular(TRMV, Storage.PACKED, triangle, transpose, diagonal, packed, x);
    }

    @Override
    public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray packed, INDArray x) {
        triangular(TRSV, Storage.PACKED, triangle, transpose, diagonal, packed, x);
    }

    @Override
    public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        triangular(TRMV, Storage.FULL, triangle, transpose, diagonal, a, x);
    }

    @Override
    public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        triangular(TRSV, Storage.FULL, triangle, transpose, diagonal, a, x);
    }

    private static OpCall triangle(OpCall call, Storage storage, char triangle) {
        return call.ints(storage.ordinal()).bools(isUpper(triangle));
    }

    private static void triangular(
            NativeOp op, Storage storage, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        OpCall call = start(op, a, x).in(a).ints(storage.ordinal());
        finish(call.bools(isUpper(triangle), isTransposed(transpose), isUnit(diagonal)), x);
    }
}
