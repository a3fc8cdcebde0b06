package dev.nd4jrust.array;

import dev.nd4jrust.buffer.RustBuffer;
import dev.nd4jrust.memory.RawMemory;
import java.io.File;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.RustNpy;

/** Reads npy and npz, and writes npy. As on nd4j-native, what is read lies outside any workspace. */
public final class NpyFormat {
    private NpyFormat() {
    }

    /** Reads an npy file. */
    public static INDArray read(File file) {
        return reading(file.getPath(), () -> RustNpy.openFile(file.getPath(), false), source -> array(source, 0));
    }

    /** A pointer that does not know its size is trusted to hold a whole array. */
    public static INDArray read(Pointer memory) {
        if (Pointer.isNull(memory)) {
            throw new IllegalStateException("Cannot read npy data: there is none");
        }
        long address = RawMemory.addressOf(memory);
        long bytes = memory.limit() == 0 ? Long.MAX_VALUE : (memory.limit() - memory.position()) * memory.sizeof();
        try {
            return reading("npy data", () -> RustNpy.openMemory(address, bytes), source -> array(source, 0));
        } finally {
            Reference.reachabilityFence(memory);
        }
    }

    /** Reads the arrays of an npz file, by name. */
    public static Map<String, INDArray> readArchive(File file) {
        return reading(file.getPath(), () -> RustNpy.openFile(file.getPath(), true), NpyFormat::arrays);
    }

    private static <T> T reading(String what, LongSupplier open, LongFunction<T> read) {
        try {
            long source = open.getAsLong();
            try {
                return read.apply(source);
            } finally {
                RustNpy.close(source);
            }
        } catch (RuntimeException e) {
            throw new IllegalStateException("Cannot read " + what + ": " + e.getMessage(), e);
        }
    }

    private static Map<String, INDArray> arrays(long source) {
        Map<String, INDArray> arrays = new LinkedHashMap<>();
        for (int index = 0; RustNpy.name(source, index) != null; index++) {
            String name = RustNpy.name(source, index);
            try {
                arrays.put(name, array(source, index));
            } catch (RuntimeException e) {
                throw new IllegalStateException("array \"" + name + "\": " + e.getMessage(), e);
            }
        }
        return arrays;
    }

    private static INDArray array(long source, int index) {
        long[] form = RustNpy.describe(source, index);
        long[] shape = Arrays.copyOfRange(form, 2, form.length);
        INDArray array = NDArrays.allocate(DataType.fromInt((int) form[0]), shape, (char) form[1], false, null);
        RustBuffer elements = (RustBuffer) array.data();
        long bytes = elements.length() * elements.getElementSize();
        elements.overwrite(address -> RustNpy.read(source, index, address, bytes));
        return array;
    }

    /** Returns the bytes of a file. NumPy has no BFLOAT16, so that is written as FLOAT, which holds it exactly. */
    public static Pointer write(INDArray array) {
        Nd4j.getCompressor().autoDecompress(array);
        if (array.isS()) {
            throw new UnsupportedOperationException("Cannot write a UTF8 array as npy");
        }
        DataType type = array.dataType() == DataType.BFLOAT16 ? DataType.FLOAT : array.dataType();
        long[] shape = array.isEmpty() && array.rank() == 0 ? new long[] {0} : array.shape();
        byte[] header = RustNpy.header(type.toInt(), shape);
        long bytes = header.length + array.length() * type.width();
        RustBuffer file = RustBuffer.allocate(DataType.INT8, bytes, false, null);
        file.setData(header);
        if (!array.isEmpty()) {
            RustBuffer elements = RustBuffer.wrap(file.addressPointer().position(header.length), type, array.length());
            Rearrangements.copy(array, NDArrays.on(elements, shape, Strides.packed(shape, 'c'), 'c'));
        }
        return file.pointer();
    }
}
