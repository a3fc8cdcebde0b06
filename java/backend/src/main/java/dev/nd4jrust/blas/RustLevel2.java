package dev.nd4jrust.blas;

import static dev.nd4jrust.blas.BlasCalls.column;
import static dev.nd4jrust.blas.BlasCalls.finish;
import static dev.nd4jrust.blas.BlasCalls.isTransposed;
import static dev.nd4jrust.blas.BlasCalls.isUnit;
import static dev.nd4jrust.blas.BlasCalls.isUpper;
import static dev.nd4jrust.blas.BlasCalls.start;

import dev.nd4jrust.exec.NativeOp;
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
    private static final NativeOp GBMV = NativeOp.named("rust.gbmv");
    private static final NativeOp SBMV = NativeOp.named("rust.sbmv");
    private static final NativeOp TBMV = NativeOp.named("rust.tbmv");
    private static final NativeOp TBSV = NativeOp.named("rust.tbsv");
    private static final NativeOp UNPACK = NativeOp.named("rust.unpack_triangle");
    private static final NativeOp PACK = NativeOp.named("rust.pack_triangle");

    private final RustLevel3 matrices = new RustLevel3();

    @Override
    public void gemv(char order, char transpose, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        finish(start(GEMV, a, x, y).in(a).in(x).reals(alpha, beta).bools(isTransposed(transpose)), y);
    }

    @Override
    public void gbmv(
            char order, char transpose, int below, int above, double alpha, INDArray a, INDArray x, double beta,
            INDArray y) {
        finish(start(GBMV, a, x, y).in(a).in(x).ints(below, above).reals(alpha, beta).bools(isTransposed(transpose)),
                column(y));
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        matrices.gemm(column(x), column(y), a, false, true, alpha, 1);
    }

    @Override
    public void sbmv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        finish(start(SBMV, a, x, y).in(a).in(x).reals(alpha, beta).bools(isUpper(triangle)), column(y));
    }

    @Override
    public void spmv(char order, char triangle, double alpha, INDArray packed, INDArray x, double beta, INDArray y) {
        symv(order, triangle, alpha, unpack(triangle, packed, x), x, beta, y);
    }

    @Override
    public void spr(char order, char triangle, double alpha, INDArray x, INDArray packed) {
        INDArray a = unpack(triangle, packed, x);
        matrices.syrk(order, triangle, 'N', alpha, column(x), 1, a);
        pack(triangle, a, packed);
    }

    @Override
    public void spr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray packed) {
        INDArray a = unpack(triangle, packed, x);
        syr2(order, triangle, alpha, x, y, a);
        pack(triangle, a, packed);
    }

    @Override
    public void symv(char order, char triangle, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        matrices.symm(order, 'L', triangle, alpha, a, column(x), beta, column(y));
    }

    @Override
    public void syr(char order, char triangle, int ignored, double alpha, INDArray x, INDArray a) {
        matrices.syrk(order, triangle, 'N', alpha, column(x), 1, a);
    }

    @Override
    public void syr2(char order, char triangle, double alpha, INDArray x, INDArray y, INDArray a) {
        matrices.syr2k(order, triangle, 'N', alpha, column(x), column(y), 1, a);
    }

    @Override
    public void tbmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        finish(start(TBMV, a, x).in(a).bools(isUpper(triangle), isTransposed(transpose), isUnit(diagonal)), column(x));
    }

    @Override
    public void tbsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        finish(start(TBSV, a, x).in(a).bools(isUpper(triangle), isTransposed(transpose), isUnit(diagonal)), column(x));
    }

    @Override
    public void tpmv(char order, char triangle, char transpose, char diagonal, INDArray packed, INDArray x) {
        trmv(order, triangle, transpose, diagonal, unpack(triangle, packed, x), x);
    }

    @Override
    public void tpsv(char order, char triangle, char transpose, char diagonal, INDArray packed, INDArray x) {
        trsv(order, triangle, transpose, diagonal, unpack(triangle, packed, x), x);
    }

    @Override
    public void trmv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        matrices.trmm(order, 'L', triangle, transpose, diagonal, 1, a, column(x), null);
    }

    @Override
    public void trsv(char order, char triangle, char transpose, char diagonal, INDArray a, INDArray x) {
        matrices.trsm(order, 'L', triangle, transpose, diagonal, 1, a, column(x));
    }

    private static INDArray unpack(char triangle, INDArray packed, INDArray vector) {
        return start(UNPACK, packed).in(packed).ints(vector.length()).bools(isUpper(triangle)).results()[0];
    }

    private static void pack(char triangle, INDArray matrix, INDArray packed) {
        finish(PACK.call().in(matrix).bools(isUpper(triangle)), column(packed));
    }
}
