package dev.nd4jrust.nativeops;

import dev.nd4jrust.array.NpyFormat;
import dev.nd4jrust.buffer.Buffers;
import dev.nd4jrust.buffer.RustBuffer;
import java.io.File;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/**
 * NumPy's npy and npz. The methods that end in {@code Header} do the same as those that do not, as in libnd4j: both
 * take the bytes of a file.
 */
public abstract class NumpyCalls extends SortCalls {
    /** For {@code Nd4jCpu}. */
    protected NumpyCalls() {
    }

    private static INDArray loaded(Pointer struct) {
        return Handles.get(struct, NpyArray.class).array;
    }

    private static Map.Entry<String, INDArray> entry(Pointer archive, int index) {
        List<Map.Entry<String, INDArray>> entries = Handles.get(archive, NpzArchive.class).entries;
        return entries.get(CallerMemory.index(index, entries.size(), "array"));
    }

    /** Returns the bytes of an array's file, for {@link #releaseNumpy} to free. */
    @Override
    public Pointer numpyFromNd4j(Pointer x, Pointer xInfo, long elementBytes) {
        return attempt(null, () -> OwnedMemory.handOver(NpyBytes.of(Form.read(xInfo).at(x, "x")).dup()));
    }

    /** Returns the header with a zero after it, which the length counts, for {@link #deleteCharArray} to free. */
    @Override
    public Pointer numpyHeaderForNd4j(Pointer x, Pointer xInfo, long elementBytes, LongPointer length) {
        return attempt(null, () -> {
            byte[] header = NpyBytes.header(Form.read(xInfo));
            CallerMemory.write(new long[] {header.length + 1}, length, "the length");
            return OwnedMemory.handOver(Buffers.of(Arrays.copyOf(header, header.length + 1), DataType.INT8, null));
        });
    }

    /** Returns the number of bytes before the elements in an array's file. */
    public long numpyHeaderLengthWordSize(Pointer info, long elementBytes) {
        return attempt(0, () -> NpyBytes.header(Form.read(info)).length);
    }

    /** The same as {@link #numpyHeaderLengthWordSize}. */
    public long numpyHeaderLength(OpaqueDataBuffer buffer, Pointer info) {
        return numpyHeaderLengthWordSize(info, 0);
    }

    @Override
    public Pointer numpyFromFile(BytePointer path) {
        return attempt(null, () -> NpyBytes.load(CallerMemory.text(path, "the path")));
    }

    /** Returns the bytes of a file, for {@link #releaseNumpy} to free. */
    public Pointer numpyFromFile(String path) {
        return attempt(null, () -> NpyBytes.load(path));
    }

    @Override
    public void releaseNumpy(Pointer file) {
        freeHost(file);
    }

    @Override
    public int dataTypeFromNpyHeader(Pointer file) {
        return attempt(0, () -> new NpyBytes(file).form.type.toInt());
    }

    @Override
    public int elementSizeForNpyArray(Pointer file) {
        return attempt(0, () -> new NpyBytes(file).form.type.width());
    }

    @Override
    public int elementSizeForNpyArrayHeader(Pointer file) {
        return elementSizeForNpyArray(file);
    }

    @Override
    public Pointer shapeBufferForNumpy(Pointer file) {
        return attempt(null, () -> Constant.shape(new NpyBytes(file).form.words()).pointer());
    }

    @Override
    public Pointer shapeBufferForNumpyHeader(Pointer file) {
        return shapeBufferForNumpy(file);
    }

    @Override
    public Pointer dataPointForNumpy(Pointer file) {
        return attempt(null, () -> new NpyBytes(file).elements());
    }

    @Override
    public Pointer dataPointForNumpyHeader(Pointer file) {
        return dataPointForNumpy(file);
    }

    /** Returns the handle of a copy of the file's array. */
    @Override
    public Pointer loadNpyFromHeader(Pointer file) {
        return attempt(null, () -> Handles.add(new NpyArray(NpyFormat.read(CallerMemory.limited(file,
                "the npy file")))));
    }

    @Override
    public Pointer getNpyArrayData(Pointer struct) {
        return attempt(null, () -> CallerMemory.pointer(OwnedMemory.share((RustBuffer) loaded(struct).data())));
    }

    @Override
    public Pointer dataPointForNumpyStruct(Pointer struct) {
        return getNpyArrayData(struct);
    }

    /** Returns the lengths of the axes, for {@link #deleteLongArray} to free. */
    @Override
    public LongPointer getNpyArrayShape(Pointer struct) {
        return attempt(null, () -> {
            RustBuffer shape = Buffers.of(loaded(struct).shape(), DataType.INT64, null);
            return new LongPointer(OwnedMemory.handOver(shape));
        });
    }

    @Override
    public int getNpyArrayRank(Pointer struct) {
        return attempt(0, () -> loaded(struct).rank());
    }

    @Override
    public char getNpyArrayOrder(Pointer struct) {
        return attempt('\0', () -> loaded(struct).ordering());
    }

    @Override
    public int getNpyArrayElemSize(Pointer struct) {
        return attempt(0, () -> loaded(struct).dataType().width());
    }

    @Override
    public void deleteNPArrayStruct(Pointer struct) {
        attempt(() -> Handles.remove(struct, NpyArray.class));
    }

    @Override
    public Pointer mapFromNpzFile(BytePointer path) {
        return attempt(null, () -> Handles.add(new NpzArchive(CallerMemory.text(path, "the path"))));
    }

    /** Reads an archive's arrays, in the order of their names. */
    public Pointer mapFromNpzFile(String path) {
        return attempt(null, () -> Handles.add(new NpzArchive(path)));
    }

    @Override
    public int getNumNpyArraysInMap(Pointer archive) {
        return attempt(0, () -> Handles.get(archive, NpzArchive.class).entries.size());
    }

    /** Also writes the name, with a zero after it, to {@code copy} unless that is null. */
    @Override
    public String getNpyArrayNameFromMap(Pointer archive, int index, BytePointer copy) {
        return attempt(null, () -> {
            String name = entry(archive, index).getKey();
            if (!Pointer.isNull(copy)) {
                byte[] terminated = (name + "\0").getBytes(StandardCharsets.UTF_8);
                CallerMemory.bytes(copy, terminated.length, "the name's buffer").put(terminated);
            }
            return name;
        });
    }

    @Override
    public Pointer getNpyArrayFromMap(Pointer archive, int index) {
        return attempt(null, () -> Handles.add(new NpyArray(entry(archive, index).getValue())));
    }

    @Override
    public void deleteNPArrayMap(Pointer archive) {
        attempt(() -> Handles.remove(archive, NpzArchive.class));
    }

    /** Writes a buffer as a row-major array. Mode "w" replaces the file, and "a" adds along the first axis. */
    public void saveNpy(String path, OpaqueDataBuffer buffer, IntPointer shape, int rank, String mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(String path, OpaqueDataBuffer buffer, IntPointer shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    /** The same. */
    public void saveNpy(String path, OpaqueDataBuffer buffer, IntBuffer shape, int rank, String mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(String path, OpaqueDataBuffer buffer, IntBuffer shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    /** The same. */
    public void saveNpy(String path, OpaqueDataBuffer buffer, int[] shape, int rank, String mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(String path, OpaqueDataBuffer buffer, int[] shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    /** The same. */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, IntPointer shape, int rank, BytePointer mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, IntPointer shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    /** The same. */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, IntBuffer shape, int rank, BytePointer mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, IntBuffer shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    /** The same. */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, int[] shape, int rank, BytePointer mode) {
        save(path, buffer, shape, rank, mode);
    }

    /** The same, in mode "w". */
    public void saveNpy(BytePointer path, OpaqueDataBuffer buffer, int[] shape, int rank) {
        save(path, buffer, shape, rank, "w");
    }

    private static void save(Object path, OpaqueDataBuffer buffer, Object shape, int rank, Object mode) {
        attempt(() -> {
            String how = text(mode, "the mode");
            if (!how.equals("w") && !how.equals("a")) {
                throw new IllegalArgumentException("the mode must be \"w\" or \"a\", but is \"" + how + "\"");
            }
            try (Staging staging = new Staging()) {
                BufferView view = BufferView.of(buffer);
                long[] lengths = CallerMemory.ints(staging.of(shape), rank, "the shape");
                Form form = Form.packed(view.memory().dataType(), lengths);
                NpyBytes.save(text(path, "the path"), view.array(form, 0), how.equals("a"));
            }
        });
    }

    private static String text(Object text, String name) {
        return text instanceof String ? (String) text : CallerMemory.text((BytePointer) text, name);
    }

    private static final class NpyArray {
        final INDArray array;

        NpyArray(INDArray array) {
            this.array = array;
        }
    }

    private static final class NpzArchive {
        final List<Map.Entry<String, INDArray>> entries;

        NpzArchive(String path) {
            entries = List.copyOf(new TreeMap<>(NpyFormat.readArchive(new File(path))).entrySet());
        }
    }
}
