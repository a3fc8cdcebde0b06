package dev.nd4jrust.tests.sweep;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.blas.Level1;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The routines of BLAS levels 1 and 2, but for trsv and tpmv, which nd4j-api gives OpenBLAS a wrong order for. */
final class BlasSubjects {
    private static final int SMALL_ORDER = 16;
    private static final int VECTOR_SCALE = 8_191;
    private static final int MATRIX_SCALE = 23;
    /** The diagonals of a general band, on each side of the main one. */
    private static final int BAND_WIDTH = 4;
    /** Keeps what a routine updates in place from overflowing, however often it is repeated. */
    private static final double TINY = 1e-6;

    private final List<Subject> subjects = new ArrayList<>();

    private enum Storage { NONE, FULL, PACKED, BAND }

    private interface Routine extends Serializable {
        void run(INDArray a, INDArray x, INDArray y);
    }

    private BlasSubjects() {
    }

    static List<Subject> all() {
        BlasSubjects blas = new BlasSubjects();
        blas.vectors();
        blas.matrices();
        return blas.subjects;
    }

    private void vectors() {
        add("dot", Storage.NONE, (a, x, y) -> level1().dot(x.length(), 1, x, y));
        add("nrm2", Storage.NONE, (a, x, y) -> level1().nrm2(x));
        add("asum", Storage.NONE, (a, x, y) -> level1().asum(x));
        add("iamax", Storage.NONE, (a, x, y) -> level1().iamax(x));
        add("swap", Storage.NONE, (a, x, y) -> level1().swap(x, y));
        add("copy", Storage.NONE, (a, x, y) -> level1().copy(x, y));
        add("axpy", Storage.NONE, (a, x, y) -> level1().axpy(x.length(), TINY, x, y));
        add("scal", Storage.NONE, (a, x, y) -> level1().scal(x.length(), -1, x));
        add("rot", Storage.NONE, (a, x, y) -> level1().rot(x.length(), x, y, 0.6, 0.8));
    }

    private void matrices() {
        add("gemv", Storage.FULL, (a, x, y) -> level2().gemv('f', 'N', 1, a, x, 0, y));
        add("ger", Storage.FULL, (a, x, y) -> level2().ger('f', TINY, x, y, a));
        add("symv", Storage.FULL, (a, x, y) -> level2().symv('f', 'U', 1, a, x, 0, y));
        add("syr", Storage.FULL, (a, x, y) -> level2().syr('f', 'U', a.rows(), TINY, x, a));
        add("syr2", Storage.FULL, (a, x, y) -> level2().syr2('f', 'U', TINY, x, y, a));
        add("trmv", Storage.FULL, (a, x, y) -> level2().trmv('f', 'U', 'N', 'U', a, x));
        add("spmv", Storage.PACKED, (a, x, y) -> level2().spmv('f', 'U', 1, a, x, 0, y));
        add("spr", Storage.PACKED, (a, x, y) -> level2().spr('f', 'U', TINY, x, a));
        add("spr2", Storage.PACKED, (a, x, y) -> level2().spr2('f', 'U', TINY, x, y, a));
        add("tpsv", Storage.PACKED, (a, x, y) -> level2().tpsv('f', 'U', 'N', 'U', a, x));
        add("gbmv", Storage.FULL, (a, x, y) -> level2().gbmv('f', 'N', BAND_WIDTH, BAND_WIDTH, 1, a, x, 0, y));
        add("sbmv", Storage.BAND, (a, x, y) -> level2().sbmv('f', 'U', 1, a, x, 0, y));
        add("tbmv", Storage.BAND, (a, x, y) -> level2().tbmv('f', 'U', 'N', 'U', a, x));
        add("tbsv", Storage.BAND, (a, x, y) -> level2().tbsv('f', 'U', 'N', 'U', a, x));
    }

    private void add(String name, Storage storage, Routine routine) {
        int largeScale = storage == Storage.NONE ? VECTOR_SCALE : MATRIX_SCALE;
        for (DataType type : List.of(DataType.FLOAT, DataType.DOUBLE)) {
            subjects.add(new Subject("BLAS: " + name + " " + type, largeScale, 1, scale -> () -> {
                long order = (long) SMALL_ORDER * scale;
                INDArray a = matrix(storage, type, order);
                INDArray x = Nd4j.rand(type, order, 1);
                INDArray y = Nd4j.rand(type, order, 1);
                return new Job.Call(() -> routine.run(a, x, y), a, x, y);
            }));
        }
    }

    private static INDArray matrix(Storage storage, DataType type, long order) {
        switch (storage) {
            case FULL:
                return Nd4j.rand(type, 'f', new long[] {order, order}).muli(TINY);
            case PACKED:
                return Nd4j.rand(type, order * (order + 1) / 2).muli(TINY);
            case BAND:
                // nd4j-api takes a symmetric or triangular band to be as wide as it is long.
                return Nd4j.rand(type, 'f', new long[] {order + 1, order}).muli(TINY);
            default:
                return null;
        }
    }

    private static Level1 level1() {
        return Nd4j.getBlasWrapper().level1();
    }

    private static Level2 level2() {
        return Nd4j.getBlasWrapper().level2();
    }
}
