package dev.nd4jrust.array;

import static dev.nd4jrust.array.BufferedArray.widen;

import dev.nd4jrust.blas.RustBlas;
import dev.nd4jrust.blas.RustLapack;
import dev.nd4jrust.blas.RustLevel1;
import dev.nd4jrust.blas.RustLevel2;
import dev.nd4jrust.blas.RustLevel3;
import dev.nd4jrust.compression.Conversions;
import dev.nd4jrust.exec.NativeOp;
import java.io.File;
import java.io.FileNotFoundException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;

/** What {@code Nd4j.factory()} returns. */
public final class RustArrayFactory extends FilledArrayFactory {
    /** ND4J calls this with its default type and order. */
    public RustArrayFactory(DataType type, char order) {
        super(type, order);
    }

    @Override
    public void createBlas() {
        blas = new RustBlas();
    }

    @Override
    public void createLevel1() {
        level1 = new RustLevel1();
    }

    @Override
    public void createLevel2() {
        level2 = new RustLevel2();
    }

    @Override
    public void createLevel3() {
        level3 = new RustLevel3();
    }

    @Override
    public void createLapack() {
        lapack = new RustLapack();
    }

    @Override
    public INDArray concat(int dimension, INDArray... arrays) {
        if (arrays == null || arrays.length == 0) {
            throw new ND4JIllegalStateException("There are no arrays to concatenate");
        }
        return arrays.length == 1 ? arrays[0] : Rearrangements.concat(dimension, arrays);
    }

    @Override
    public INDArray specialConcat(int dimension, INDArray... arrays) {
        return concat(dimension, arrays);
    }

    @Override
    public INDArray toFlattened(char ordering, Collection<INDArray> arrays) {
        if (arrays.isEmpty()) {
            throw new IllegalArgumentException("There are no arrays to flatten");
        }
        return Rearrangements.flatten(ordering, arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray pullRows(INDArray source, int dimension, long[] indices) {
        return Rearrangements.take(source, pulledAxis(source, dimension, indices.length), indices, order);
    }

    @Override
    public INDArray pullRows(INDArray source, int dimension, int[] indices, char ordering) {
        return Rearrangements.take(source, pulledAxis(source, dimension, indices.length), widen(indices), ordering);
    }

    @Override
    public INDArray pullRows(INDArray source, INDArray target, int dimension, int[] indices) {
        if (target == null) {
            return pullRows(source, dimension, indices);
        }
        int axis = pulledAxis(source, dimension, indices.length);
        long[] positions = widen(indices);
        long[] shape = Rearrangements.takenShape(source, axis, positions);
        if (!Arrays.equals(shape, target.shape())) {
            throw new IllegalStateException("pullRows needs a destination of shape " + Arrays.toString(shape)
                    + ", but it has shape " + Arrays.toString(target.shape()));
        }
        return Rearrangements.take(source, axis, positions, target);
    }

    /** Vectors along one dimension of a matrix are counted by its other axis. */
    private static int pulledAxis(INDArray source, int dimension, int indices) {
        if (source.rank() != 2 || dimension != 0 && dimension != 1) {
            throw new UnsupportedOperationException("pullRows needs a matrix and dimension 0 or 1, but has shape "
                    + Arrays.toString(source.shape()) + " and dimension " + dimension);
        }
        if (indices == 0) {
            throw new IllegalStateException("pullRows needs at least one index");
        }
        return 1 - dimension;
    }

    @Override
    public INDArray[] tear(INDArray array, int... dimensions) {
        return Rearrangements.tear(array, dimensions);
    }

    @Override
    public void shuffle(INDArray array, Random random, int... dimensions) {
        shuffle(List.of(array), random, dimensions);
    }

    @Override
    public void shuffle(Collection<INDArray> arrays, Random random, int... dimensions) {
        shuffle(List.copyOf(arrays), random, List.of(dimensions));
    }

    @Override
    public void shuffle(List<INDArray> arrays, Random random, List<int[]> dimensions) {
        Rearrangements.shuffle(arrays, random, dimensions);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending) {
        return Rearrangements.sort(array, descending, new int[0]);
    }

    @Override
    public INDArray sort(INDArray array, boolean descending, int... dimensions) {
        return array.length() == 1 ? array : Rearrangements.sort(array, descending, dimensions);
    }

    @Override
    public INDArray sortCooIndices(INDArray array) {
        throw new UnsupportedOperationException("ND4J has no sparse arrays, so this one has no COO indices");
    }

    @Override
    public INDArray accumulate(INDArray target, INDArray... arrays) {
        return Aggregates.accumulate(target, arrays);
    }

    @Override
    public INDArray average(INDArray target, INDArray[] arrays) {
        return Aggregates.average(target, arrays);
    }

    @Override
    public INDArray average(INDArray target, Collection<INDArray> arrays) {
        return average(target, arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray average(INDArray[] arrays) {
        return average(arrays == null || arrays.length == 0 ? null : arrays[0].ulike(), arrays);
    }

    @Override
    public INDArray average(Collection<INDArray> arrays) {
        return average(arrays.toArray(new INDArray[0]));
    }

    @Override
    public INDArray convertDataEx(DataTypeEx from, INDArray array, DataTypeEx to) {
        if (array.isView()) {
            throw new UnsupportedOperationException("A view cannot be converted in place: dup() it first");
        }
        array.setData(Conversions.convert(from, array.data(), to));
        array.markAsCompressed(array.data().dataType() == DataType.COMPRESSED);
        return array;
    }

    @Override
    public DataBuffer convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to) {
        return Conversions.convert(from, source, to);
    }

    @Override
    public void convertDataEx(DataTypeEx from, DataBuffer source, DataTypeEx to, DataBuffer target) {
        Conversions.convert(from, source, to, target);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, Pointer target, long length) {
        Conversions.convert(from, source, to, target, length);
    }

    @Override
    public void convertDataEx(DataTypeEx from, Pointer source, DataTypeEx to, DataBuffer target) {
        Conversions.convert(from, source, to, target.addressPointer(), target.length());
    }

    @Override
    public INDArray createFromNpyPointer(Pointer memory) {
        return NpyFormat.read(memory);
    }

    @Override
    public INDArray createFromNpyHeaderPointer(Pointer memory) {
        return NpyFormat.read(memory);
    }

    @Override
    public INDArray createFromNpyFile(File file) {
        return NpyFormat.read(file);
    }

    @Override
    public Map<String, INDArray> createFromNpzFile(File file) throws FileNotFoundException {
        if (!file.isFile()) {
            throw new FileNotFoundException(file.getPath());
        }
        return NpyFormat.readArchive(file);
    }

    @Override
    public Pointer convertToNumpy(INDArray array) {
        return NpyFormat.write(array);
    }

    /** Turns a square matrix clockwise, in place. nd4j-api's own method only turns it upside down. */
    @Override
    public void rot90(INDArray matrix) {
        if (!matrix.isSquare()) {
            throw new IllegalArgumentException(
                    "rot90 works in place, so it needs a square matrix, not " + Arrays.toString(matrix.shape()));
        }
        NativeOp.named("reverse").call().in(matrix.transpose()).ints(1).out(matrix).run();
    }
}
