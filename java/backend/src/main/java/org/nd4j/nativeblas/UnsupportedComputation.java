package org.nd4j.nativeblas;

import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** The methods of {@code NativeOps} that run ops and draw random numbers. The executioner does not use them. */
@SuppressWarnings("rawtypes") // NativeOps declares PointerPointer raw.
abstract class UnsupportedComputation implements NativeOps {
    /** Returns an exception that names the calling method. */
    static UnsupportedOperationException unsupported() {
        String method = StackWalker.getInstance()
                .walk(frames -> frames.skip(1).findFirst().orElseThrow().getMethodName());
        return new UnsupportedOperationException(
                "nd4j-rust does not support NativeOps." + method + ": use INDArray, Nd4j or the executioner");
    }

    @Override
    public void execIndexReduceScalar(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i) {
        throw unsupported();
    }

    @Override
    public void execIndexReduce(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execBroadcast(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, OpaqueDataBuffer l,
            LongPointer m, LongPointer n) {
        throw unsupported();
    }

    @Override
    public void execBroadcastBool(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l,
            OpaqueDataBuffer m, LongPointer n, LongPointer o) {
        throw unsupported();
    }

    @Override
    public void execPairwiseTransform(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l) {
        throw unsupported();
    }

    @Override
    public void execPairwiseTransformBool(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l) {
        throw unsupported();
    }

    @Override
    public void execReduceFloat(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i) {
        throw unsupported();
    }

    @Override
    public void execReduceSame(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i) {
        throw unsupported();
    }

    @Override
    public void execReduceBool(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i) {
        throw unsupported();
    }

    @Override
    public void execReduceLong(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i) {
        throw unsupported();
    }

    @Override
    public void execReduceFloat2(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduceSame2(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduceBool2(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduceLong2(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduce3(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduce3Scalar(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l) {
        throw unsupported();
    }

    @Override
    public void execReduce3Tad(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l, OpaqueDataBuffer m,
            LongPointer n, LongPointer o, LongPointer p, LongPointer q, LongPointer r, LongPointer s) {
        throw unsupported();
    }

    @Override
    public void execReduce3All(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l, OpaqueDataBuffer m,
            LongPointer n, LongPointer o, LongPointer p, LongPointer q, LongPointer r, LongPointer s) {
        throw unsupported();
    }

    @Override
    public void execScalar(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l) {
        throw unsupported();
    }

    @Override
    public void execScalarBool(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l) {
        throw unsupported();
    }

    @Override
    public void execSummaryStatsScalar(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, boolean j) {
        throw unsupported();
    }

    @Override
    public void execSummaryStats(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, boolean j) {
        throw unsupported();
    }

    @Override
    public void execSummaryStatsTad(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, Pointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l, boolean m, LongPointer n,
            LongPointer o) {
        throw unsupported();
    }

    @Override
    public void execTransformFloat(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, Pointer i) {
        throw unsupported();
    }

    @Override
    public void execTransformSame(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, Pointer i) {
        throw unsupported();
    }

    @Override
    public void execTransformStrict(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, Pointer i) {
        throw unsupported();
    }

    @Override
    public void execTransformBool(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, Pointer i) {
        throw unsupported();
    }

    @Override
    public void execTransformAny(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, Pointer i) {
        throw unsupported();
    }

    @Override
    public void execScalarTad(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l,
            OpaqueDataBuffer m, LongPointer n, LongPointer o, LongPointer p, LongPointer q, LongPointer r,
            LongPointer s) {
        throw unsupported();
    }

    @Override
    public void execScalarBoolTad(
            PointerPointer a, int b, OpaqueDataBuffer c, LongPointer d, LongPointer e, OpaqueDataBuffer f,
            LongPointer g, LongPointer h, OpaqueDataBuffer i, LongPointer j, LongPointer k, Pointer l,
            OpaqueDataBuffer m, LongPointer n, LongPointer o, LongPointer p, LongPointer q, LongPointer r,
            LongPointer s) {
        throw unsupported();
    }

    @Override
    public void specialConcat(
            PointerPointer a, int b, int c, PointerPointer d, PointerPointer e, Pointer f, LongPointer g,
            PointerPointer h, PointerPointer i) {
        throw unsupported();
    }

    @Override
    public void pullRows(
            PointerPointer a, OpaqueDataBuffer b, LongPointer c, LongPointer d, OpaqueDataBuffer e, LongPointer f,
            LongPointer g, long h, LongPointer i, LongPointer j, LongPointer k, LongPointer l, LongPointer m) {
        throw unsupported();
    }

    @Override
    public void average(
            PointerPointer a, PointerPointer b, LongPointer c, PointerPointer d, LongPointer e, Pointer f,
            LongPointer g, Pointer h, LongPointer i, int j, long k, boolean l) {
        throw unsupported();
    }

    @Override
    public void accumulate(
            PointerPointer a, PointerPointer b, LongPointer c, PointerPointer d, LongPointer e, Pointer f,
            LongPointer g, Pointer h, LongPointer i, int j, long k) {
        throw unsupported();
    }

    @Override
    public void shuffle(
            PointerPointer a, PointerPointer b, PointerPointer c, PointerPointer d, PointerPointer e, PointerPointer f,
            PointerPointer g, PointerPointer h, PointerPointer i, int j, IntPointer k, PointerPointer l,
            PointerPointer m) {
        throw unsupported();
    }

    @Override
    public void convertTypes(PointerPointer a, int b, Pointer c, long d, int e, Pointer f) {
        throw unsupported();
    }

    @Override
    public void execAggregate(
            PointerPointer a, int b, PointerPointer c, int d, PointerPointer e, int f, IntPointer g, int h,
            PointerPointer i, int j, Pointer k, int l, int m) {
        throw unsupported();
    }

    @Override
    public void execAggregateBatch(
            PointerPointer a, int b, int c, int d, int e, int f, int g, int h, int i, Pointer j, int k) {
        throw unsupported();
    }

    @Override
    public void execRandom(
            PointerPointer a, int b, Pointer c, OpaqueDataBuffer d, LongPointer e, LongPointer f, Pointer g) {
        throw unsupported();
    }

    @Override
    public void execRandom3(
            PointerPointer a, int b, Pointer c, OpaqueDataBuffer d, LongPointer e, LongPointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, OpaqueDataBuffer j, LongPointer k, LongPointer l, Pointer m) {
        throw unsupported();
    }

    @Override
    public void execRandom2(
            PointerPointer a, int b, Pointer c, OpaqueDataBuffer d, LongPointer e, LongPointer f, OpaqueDataBuffer g,
            LongPointer h, LongPointer i, Pointer j) {
        throw unsupported();
    }

    @Override
    public Pointer initRandom(PointerPointer a, long b, long c, Pointer d) {
        throw unsupported();
    }

    @Override
    public void refreshBuffer(PointerPointer a, long b, Pointer c) {
        throw unsupported();
    }

    @Override
    public void reSeedBuffer(PointerPointer a, long b, Pointer c) {
        throw unsupported();
    }

    @Override
    public void destroyRandom(Pointer a) {
        throw unsupported();
    }

    @Override
    public void tear(
            PointerPointer a, OpaqueDataBuffer b, LongPointer c, LongPointer d, PointerPointer e, LongPointer f,
            LongPointer g, LongPointer h) {
        throw unsupported();
    }

    @Override
    public void sort(PointerPointer a, Pointer b, LongPointer c, Pointer d, LongPointer e, boolean f) {
        throw unsupported();
    }

    @Override
    public void sortTad(
            PointerPointer a, Pointer b, LongPointer c, Pointer d, LongPointer e, IntPointer f, int g, LongPointer h,
            LongPointer i, boolean j) {
        throw unsupported();
    }

    @Override
    public String getAllCustomOps() {
        throw unsupported();
    }

    @Override
    public String getAllOperations() {
        throw unsupported();
    }

    @Override
    public int execCustomOp2(PointerPointer a, long b, Pointer c) {
        throw unsupported();
    }

    @Override
    public int execCustomOp(
            PointerPointer a, long b, PointerPointer c, PointerPointer d, int e, PointerPointer f, PointerPointer g,
            int h, DoublePointer i, int j, LongPointer k, int l, BooleanPointer m, int n, boolean o) {
        throw unsupported();
    }

    @Override
    public OpaqueShapeList calculateOutputShapes(
            PointerPointer a, long b, PointerPointer c, int d, DoublePointer e, int f, LongPointer g, int h) {
        throw unsupported();
    }

    @Override
    public OpaqueShapeList calculateOutputShapes2(
            PointerPointer a, long b, PointerPointer c, PointerPointer d, int e, DoublePointer f, int g, LongPointer h,
            int i, BooleanPointer j, int k, IntPointer l, int m) {
        throw unsupported();
    }

    @Override
    public int estimateThreshold(PointerPointer a, Pointer b, LongPointer c, int d, float e) {
        throw unsupported();
    }

    @Override
    public int execCustomOpWithScope(
            PointerPointer a, Pointer b, long c, long[] d, int e, PointerPointer f, PointerPointer g, int h,
            PointerPointer i, PointerPointer j, int k) {
        throw unsupported();
    }

    @Override
    public void scatterUpdate(
            PointerPointer a, int b, int c, Pointer d, LongPointer e, LongPointer f, Pointer g, LongPointer h,
            LongPointer i, Pointer j, LongPointer k, LongPointer l, Pointer m, LongPointer n, LongPointer o, Pointer p,
            LongPointer q, Pointer r, LongPointer s) {
        throw unsupported();
    }

    @Override
    public void inspectArray(PointerPointer a, Pointer b, LongPointer c, Pointer d, LongPointer e, Pointer f) {
        throw unsupported();
    }

    @Override
    public OpaqueRandomGenerator getGraphContextRandomGenerator(OpaqueContext a) {
        throw unsupported();
    }

    @Override
    public OpaqueRandomGenerator createRandomGenerator(long a, long b) {
        throw unsupported();
    }

    @Override
    public long getRandomGeneratorRootState(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public long getRandomGeneratorNodeState(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public void setRandomGeneratorStates(OpaqueRandomGenerator a, long b, long c) {
        throw unsupported();
    }

    @Override
    public float getRandomGeneratorRelativeFloat(OpaqueRandomGenerator a, long b) {
        throw unsupported();
    }

    @Override
    public double getRandomGeneratorRelativeDouble(OpaqueRandomGenerator a, long b) {
        throw unsupported();
    }

    @Override
    public int getRandomGeneratorRelativeInt(OpaqueRandomGenerator a, long b) {
        throw unsupported();
    }

    @Override
    public long getRandomGeneratorRelativeLong(OpaqueRandomGenerator a, long b) {
        throw unsupported();
    }

    @Override
    public float getRandomGeneratorNextFloat(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public double getRandomGeneratorNextDouble(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public int getRandomGeneratorNextInt(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public long getRandomGeneratorNextLong(OpaqueRandomGenerator a) {
        throw unsupported();
    }

    @Override
    public void deleteRandomGenerator(OpaqueRandomGenerator a) {
        throw unsupported();
    }
}
