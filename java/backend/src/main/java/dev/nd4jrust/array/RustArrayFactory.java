package dev.nd4jrust.array;

import java.io.File;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.custom.Flatten;
import org.nd4j.linalg.api.ops.impl.shape.Concat;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;

/** What {@code Nd4j.factory()} returns. */
public final class RustArrayFactory extends FilledArrayFactory {
    /** ND4J calls this with its default type and order. */
    public RustArrayFactory(DataType type, char order) {
        super(type, order);
    }

    @Override
    public void createBlas() {
        throw new UnsupportedOperationException("Blas is not available");
    }

    @Override
    public void createLevel1() {
        throw new UnsupportedOperationException("Level1 is not available");
    }

    @Override
    public void createLevel2() {
        throw new UnsupportedOperationException("Level2 is not available");
    }

    @Override
    public void createLevel3() {
        throw new UnsupportedOperationException("Level3 is not available");
    }

    @Override
    public void createLapack() {
        throw new UnsupportedOperationException("Lapack is not available");
    }

    @Override
    public INDArray concat(int dimension, INDArray... arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("Cannot concatenate no arrays");
        }
        return arrays.length == 1 ? arrays[0] : Nd4j.exec(new Concat(dimension, arrays))[0];
    }

    @Override
    public INDArray specialConcat(int dimension, INDArray... arrays) {
        return concat(dimension, arrays);
    }

    @Override
    public INDArray toFlattened(char ordering, Collection<INDArray> arrays) {
        return Nd4j.exec(new Flatten(ordering, arrays.toArray(new INDArray[0])))[0];
    }

    @Override
    public INDArray pullRows(INDArray source, int dimension, long[] indices) {
        throw new UnsupportedOperationException("pullRows is not available");
    }

    @Override
    public INDArray pullRows(INDArray source, INDArray target, int dimension, int[] indices) {
        throw new UnsupportedOperationException("pullRows is not available");
    }

    @Override
    public void shuffle(INDArray array, Random random, int... dimensions) {
        throw new UnsupportedOperationException("shuffle is not available");
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... dimensions) {
        throw new UnsupportedOperationException("shuffle is not available");
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        throw new UnsupportedOperationException("shuffle is not available");
    }

    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        throw new UnsupportedOperationException("average is not available");
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        throw new UnsupportedOperationException("average is not available");
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        throw new UnsupportedOperationException("average is not available");
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        throw new UnsupportedOperationException("average is not available");
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        throw new UnsupportedOperationException("accumulate is not available");
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        throw new UnsupportedOperationException("tear is not available");
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        throw new UnsupportedOperationException("sort is not available");
    }

    @Override
    public INDArray sort(INDArray array, boolean descending, int... dimensions) {
        throw new UnsupportedOperationException("sort is not available");
    }

    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw new UnsupportedOperationException("sortCooIndices is not available");
    }

    @Override
    public INDArray convertDataEx(DataTypeEx from, INDArray source, DataTypeEx to) {
        throw new UnsupportedOperationException("convertDataEx is not available");
    }

    @Override
    public DataBuffer convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        throw new UnsupportedOperationException("convertDataEx is not available");
    }

    @Override
    public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        throw new UnsupportedOperationException("convertDataEx is not available");
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        throw new UnsupportedOperationException("convertDataEx is not available");
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        throw new UnsupportedOperationException("convertDataEx is not available");
    }

    @Override
    public INDArray createFromNpyPointer(Pointer pointer) {
        throw new UnsupportedOperationException("createFromNpyPointer is not available");
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer pointer) {
        throw new UnsupportedOperationException("createFromNpyHeaderPointer is not available");
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        throw new UnsupportedOperationException("createFromNpyFile is not available");
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) {
        throw new UnsupportedOperationException("createFromNpzFile is not available");
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        throw new UnsupportedOperationException("convertToNumpy is not available");
    }
}
