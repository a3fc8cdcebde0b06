package dev.nd4jrust.blas;

import static dev.nd4jrust.blas.BlasCalls.isUpper;
import static dev.nd4jrust.blas.BlasCalls.start;

import dev.nd4jrust.array.NDArrays;
import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/**
 * LAPACK on matrices of any layout. Where nd4j-native reports a failure by throwing an {@link Error}, of which
 * {@link BlasException} is one, so does this.
 */
public final class RustLapack implements Lapack {
    private static final NativeOp GETRF = NativeOp.named("rust.getrf");
    private static final NativeOp POTRF = NativeOp.named("rust.potrf");
    private static final NativeOp QR = NativeOp.named("qr");
    private static final NativeOp SYEV = NativeOp.named("rust.syev");
    private static final NativeOp GESVD = NativeOp.named("rust.gesvd");
    private static final NativeOp TRIANGLE = NativeOp.named("rust.triangle");

    /** Overwrites the matrix with L and U. Returns, counting from 1, the row that each row was exchanged with. */
    @Override
    public INDArray getrf(INDArray a) {
        INDArray pivots = NDArrays.uninitialized(DataType.INT32, new long[] {1, Math.min(a.rows(), a.columns())}, 'c');
        start(GETRF, a).in(a).out(a).out(pivots).run();
        return pivots;
    }

    /** Overwrites the matrix, which must not be wide, with Q. */
    @Override
    public void geqrf(INDArray a, INDArray r) {
        if (a.rows() < a.columns() || r.rows() != a.columns() || r.columns() != a.columns()) {
            throw new BlasException("geqrf needs A of M x N with M >= N, and R of N x N, but got " + shapes(a, r));
        }
        start(QR, a, r).in(a).out(a).out(r).run();
    }

    /** Overwrites the matrix with the Cholesky factor from one triangle, and the other triangle with zeros. */
    @Override
    public void potrf(INDArray a, boolean lower) {
        INDArray status = NDArrays.uninitialized(DataType.INT32, new long[0], 'c');
        start(POTRF, a).in(a).bools(!lower).out(a).out(status).run();
        int failedMinor = status.getInt(0);
        if (failedMinor != 0) {
            throw new BlasException("potrf needs a positive definite matrix, and failed at order", failedMinor);
        }
    }

    /** Gives the eigenvalues in ascending order. With the job {@code 'V'}, the eigenvectors replace the columns. */
    @Override
    public int syev(char job, char triangle, INDArray a, INDArray values) {
        if (a.rows() != a.columns() || a.rows() != values.length()) {
            throw new BlasException("syev needs A of N x N, and room for N values, but got " + shapes(a, values));
        }
        boolean withVectors = Character.toUpperCase(job) == 'V';
        OpCall call = start(SYEV, a, values).in(a).bools(isUpper(triangle), withVectors).out(values);
        (withVectors ? call.out(a) : call).run();
        return 0;
    }

    /** {@code u} and {@code vt} may each be null, square, or just large enough for a vector for each value. */
    @Override
    public void gesvd(INDArray a, INDArray values, INDArray u, INDArray vt) {
        // LAPACK allows more room than the values need.
        INDArray room = BlasCalls.column(values);
        long count = Math.min(room.length(), Math.min(a.rows(), a.columns()));
        OpCall call = start(GESVD, a, values, u, vt).in(a).bools(u != null, vt != null);
        call.out(room.data(), 0, new long[] {count}, new long[] {room.stride(0)});
        if (u != null) {
            call.out(u);
        }
        if (vt != null) {
            call.out(vt);
        }
        call.run();
    }

    /** Returns the P for which P x L x U is the matrix that {@link #getrf} was given. */
    @Override
    public INDArray getPFactor(int rows, INDArray pivots) {
        long[] order = LongStream.range(0, rows).toArray();
        for (int step = 0; step < pivots.length(); step++) {
            int pivot = pivots.getInt(step) - 1;
            long exchanged = order[step];
            order[step] = order[pivot];
            order[pivot] = exchanged;
        }
        INDArray permutation = Nd4j.zeros(rows, rows);
        for (int column = 0; column < rows; column++) {
            permutation.putScalar(order[column], column, 1);
        }
        return permutation;
    }

    /** Returns L in the shape of the factors. */
    @Override
    public INDArray getLFactor(INDArray factors) {
        INDArray lower = NDArrays.uninitialized(factors.dataType(), factors.shape(), Nd4j.order());
        start(TRIANGLE, factors).in(factors).bools(false, true).out(lower).run();
        return lower;
    }

    /** Returns U as a square matrix as wide as the factors. */
    @Override
    public INDArray getUFactor(INDArray factors) {
        INDArray upper = Nd4j.zeros(factors.dataType(), factors.columns(), factors.columns());
        int rows = Math.min(factors.rows(), factors.columns());
        start(TRIANGLE, factors).in(firstRows(factors, rows)).bools(true, false).out(firstRows(upper, rows)).run();
        return upper;
    }

    @Override
    public void getri(int order, INDArray a, int leading, int[] pivots, INDArray work, int workLength, int status) {
        throw new UnsupportedOperationException("getri is not supported: use InvertMatrix.invert");
    }

    private static INDArray firstRows(INDArray matrix, int count) {
        return matrix.get(NDArrayIndex.interval(0, count), NDArrayIndex.all());
    }

    private static String shapes(INDArray first, INDArray second) {
        return Arrays.toString(first.shape()) + " and " + Arrays.toString(second.shape());
    }
}
