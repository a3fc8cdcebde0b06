package dev.nd4jrust.blas;

import static dev.nd4jrust.blas.BlasCalls.start;

import dev.nd4jrust.exec.NativeOp;
import dev.nd4jrust.exec.OpCall;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** BLAS on vectors. Arrays of one shape pair up index by index, whatever their layouts. */
public final class RustLevel1 implements Level1 {
    private static final NativeOp DOT = NativeOp.named("rust.dot");
    private static final NativeOp NRM2 = NativeOp.named("rust.nrm2");
    private static final NativeOp ASUM = NativeOp.named("rust.asum");
    private static final NativeOp IAMAX = NativeOp.named("rust.iamax");
    private static final NativeOp AXPY = NativeOp.named("rust.axpy");
    private static final NativeOp SCAL = NativeOp.named("rust.scal");
    private static final NativeOp COPY = NativeOp.named("rust.copy_vector");
    private static final NativeOp SWAP = NativeOp.named("rust.swap");
    private static final NativeOp ROT = NativeOp.named("rust.rot");

    @Override
    public double dot(long count, double ignored, INDArray x, INDArray y) {
        return sum(startOnPair(DOT, x, y).in(x).in(y).ints(count), x.dataType());
    }

    @Override
    public double dot(long count, DataBuffer x, int offsetX, int strideX, DataBuffer y, int offsetY, int strideY) {
        OpCall call = DOT.call().in(x, offsetX, list(count), list(strideX)).in(y, offsetY, list(count), list(strideY));
        return sum(call.ints(count), x.dataType());
    }

    @Override
    public double nrm2(INDArray x) {
        return start(NRM2, x).in(x).runToDouble(DataType.DOUBLE);
    }

    @Override
    public double asum(INDArray x) {
        return sum(start(ASUM, x).in(x), x.dataType());
    }

    @Override
    public double asum(long count, DataBuffer x, int offset, int stride) {
        return sum(ASUM.call().in(x, offset, list(count), list(stride)), x.dataType());
    }

    @Override
    public int iamax(INDArray x) {
        return position(start(IAMAX, x).in(x));
    }

    @Override
    public int iamax(long count, INDArray x, int stride) {
        return position(start(IAMAX, x).in(x.data(), 0, list(count), list(stride)));
    }

    @Override
    public int iamax(long count, DataBuffer x, int offset, int stride) {
        return position(IAMAX.call().in(x, offset, list(count), list(stride)));
    }

    @Override
    public int iamin(INDArray x) {
        return position(start(IAMAX, x).in(x).bools(true));
    }

    @Override
    public void swap(INDArray x, INDArray y) {
        startOnPair(SWAP, x, y).out(x).out(y).run();
    }

    @Override
    public void copy(INDArray x, INDArray y) {
        startOnPair(COPY, x, y).in(x).out(y).run();
    }

    @Override
    public void copy(long count, DataBuffer x, int offsetX, int strideX, DataBuffer y, int offsetY, int strideY) {
        COPY.call().in(x, offsetX, list(count), list(strideX)).out(y, offsetY, list(count), list(strideY)).run();
    }

    @Override
    public void axpy(long count, double alpha, INDArray x, INDArray y) {
        startOnPair(AXPY, x, y).in(x).out(y).ints(count).reals(alpha).run();
    }

    @Override
    public void axpy(
            long count, double alpha, DataBuffer x, int offsetX, int strideX, DataBuffer y, int offsetY, int strideY) {
        OpCall call = AXPY.call().ints(count).reals(alpha);
        call.in(x, offsetX, list(count), list(strideX)).out(y, offsetY, list(count), list(strideY)).run();
    }

    @Override
    public void rotg(INDArray a, INDArray b, INDArray cosine, INDArray sine) {
        throw new UnsupportedOperationException("rotg is not supported");
    }

    @Override
    public void rot(long count, INDArray x, INDArray y, double cosine, double sine) {
        start(ROT, x, y).out(x).out(y).ints(count).reals(cosine, sine).run();
    }

    @Override
    public void rotmg(INDArray d1, INDArray d2, INDArray b1, double b2, INDArray parameters) {
        throw new UnsupportedOperationException("rotmg is not supported");
    }

    @Override
    public void scal(long count, double alpha, INDArray x) {
        start(SCAL, x).out(x).ints(count).reals(alpha).run();
    }

    @Override
    public boolean supportsDataBufferL1Ops() {
        return true;
    }

    /** As on nd4j-native, the two vectors must have one type. */
    private static OpCall startOnPair(NativeOp op, INDArray x, INDArray y) {
        if (x.dataType() != y.dataType()) {
            throw new ND4JIllegalStateException("x is " + x.dataType() + ", but y is " + y.dataType());
        }
        return start(op, x, y);
    }

    private static double sum(OpCall call, DataType summed) {
        return call.runToDouble(summed == DataType.FLOAT ? DataType.FLOAT : DataType.DOUBLE);
    }

    private static int position(OpCall call) {
        return Math.toIntExact((long) call.runToDouble(DataType.INT64));
    }

    private static long[] list(long value) {
        return new long[] {value};
    }
}
