package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** npy and npz, against the backend's own reader and writer. */
final class NumpyCallsTest extends OnNativeOps {
    private final INDArray x = counting(2, 3);

    @TempDir
    Path folder;

    private static float[] elements(Pointer memory, int count) {
        float[] values = new float[count];
        new FloatPointer(memory).get(values);
        return values;
    }

    @Test
    void aFileIsTakenApartWhereItLies() throws IOException {
        Path path = Files.write(folder.resolve("x.npy"), Nd4j.toNpyByteArray(x));
        for (Pointer file : List.of(OPS.numpyFromFile(path.toString()),
                OPS.numpyFromFile(new BytePointer(path.toString())), OPS.numpyFromNd4j(memory(x), info(x), 4))) {
            assertEquals(FLOAT, OPS.dataTypeFromNpyHeader(file));
            assertEquals(List.of(4, 4), List.of(OPS.elementSizeForNpyArray(file),
                    OPS.elementSizeForNpyArrayHeader(file)));
            assertArrayEquals(x.shapeInfoJava(), read(OPS.shapeBufferForNumpy(file), 8));
            assertEquals(OPS.shapeBufferForNumpy(file), OPS.shapeBufferForNumpyHeader(file));
            assertArrayEquals(x.data().asFloat(), elements(OPS.dataPointForNumpy(file), 6));
            long headerBytes = OPS.dataPointForNumpyHeader(file).address() - file.address();
            assertEquals(headerBytes, OPS.numpyHeaderLengthWordSize(info(x), 4));
            assertEquals(headerBytes, OPS.numpyHeaderLength(buffer(x), info(x)));
            OPS.releaseNumpy(file);
        }
    }

    @Test
    void aHeaderEndsWithAZero() {
        LongPointer length = new LongPointer(1);
        Pointer header = OPS.numpyHeaderForNd4j(memory(x), info(x), 4, length);
        assertEquals(129, length.get());
        assertEquals(0, new BytePointer(header).get(128));
        assertArrayEquals(x.shapeInfoJava(), read(OPS.shapeBufferForNumpyHeader(header), 8));
        assertFails("needs 152 bytes, but has 129", () -> OPS.dataPointForNumpy(header));
        assertFails("truncated", () -> OPS.loadNpyFromHeader(header));
    }

    @Test
    void whatIsNoReadableFileIsRefused() throws IOException {
        assertFails("cannot read", () -> OPS.numpyFromFile(folder.resolve("absent").toString()));
        assertFails("not an npy file", () -> OPS.dataPointForNumpy(new BytePointer("this is some other file")));
        String little = new String(Nd4j.toNpyByteArray(x), StandardCharsets.ISO_8859_1);
        Pointer big = new BytePointer(little.replace("'<f4'", "'>f4'").getBytes(StandardCharsets.ISO_8859_1));
        assertFails("big-endian", () -> OPS.dataPointForNumpy(big));
    }

    @Test
    void aLoadedArrayDescribesItself() {
        Pointer struct = OPS.loadNpyFromHeader(Nd4j.getNDArrayFactory().convertToNumpy(x));
        assertEquals(List.of(2, 'c', 4), List.of(OPS.getNpyArrayRank(struct), OPS.getNpyArrayOrder(struct),
                OPS.getNpyArrayElemSize(struct)));
        assertArrayEquals(x.shape(), read(OPS.getNpyArrayShape(struct), 2));
        assertArrayEquals(x.data().asFloat(), elements(OPS.dataPointForNumpyStruct(struct), 6));
        OPS.deleteNPArrayStruct(struct);
        assertFails("has been deleted", () -> OPS.getNpyArrayData(struct));
    }

    @Test
    void anArchiveListsItsArraysByName() throws IOException {
        Path path = folder.resolve("both.npz");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(path))) {
            zip.putNextEntry(new ZipEntry("weights.npy"));
            zip.write(Nd4j.toNpyByteArray(x));
            zip.putNextEntry(new ZipEntry("bias.npy"));
            zip.write(Nd4j.toNpyByteArray(floats(7, 8)));
        }
        for (Pointer archive : List.of(OPS.mapFromNpzFile(path.toString()),
                OPS.mapFromNpzFile(new BytePointer(path.toString())))) {
            assertEquals(2, OPS.getNumNpyArraysInMap(archive));
            BytePointer name = new BytePointer(8);
            assertEquals("weights", OPS.getNpyArrayNameFromMap(archive, 1, name));
            assertEquals("weights\0", name.getString());
            assertFails("needs 8 bytes, but has 7", () -> OPS.getNpyArrayNameFromMap(archive, 1, new BytePointer(7)));
            Pointer bias = OPS.getNpyArrayFromMap(archive, 0);
            OPS.deleteNPArrayMap(archive);
            assertArrayEquals(new float[] {7, 8}, elements(OPS.getNpyArrayData(bias), 2));
        }
    }

    @Test
    void everyFormOfSaveWritesOrAppends() {
        File file = folder.resolve("saved.npy").toFile();
        String path = file.getPath();
        BytePointer pathBytes = new BytePointer(path);
        BytePointer append = new BytePointer("a");
        OpaqueDataBuffer data = buffer(x);
        int[] shape = {2, 3};
        List<Runnable> saves = List.of(
                () -> OPS.saveNpy(path, data, shape, 2),
                () -> OPS.saveNpy(path, data, shape, 2, "a"),
                () -> OPS.saveNpy(path, data, ints(shape), 2),
                () -> OPS.saveNpy(path, data, ints(shape), 2, "a"),
                () -> OPS.saveNpy(path, data, IntBuffer.wrap(shape), 2),
                () -> OPS.saveNpy(path, data, IntBuffer.wrap(shape), 2, "a"),
                () -> OPS.saveNpy(pathBytes, data, shape, 2),
                () -> OPS.saveNpy(pathBytes, data, shape, 2, append),
                () -> OPS.saveNpy(pathBytes, data, ints(shape), 2),
                () -> OPS.saveNpy(pathBytes, data, ints(shape), 2, append),
                () -> OPS.saveNpy(pathBytes, data, IntBuffer.wrap(shape), 2),
                () -> OPS.saveNpy(pathBytes, data, IntBuffer.wrap(shape), 2, append));
        for (int save = 0; save < saves.size(); save++) {
            saves.get(save).run();
            assertEquals(save % 2 == 0 ? x : Nd4j.vstack(x, x), Nd4j.createFromNpyFile(file));
        }
        assertFails("concat", () -> OPS.saveNpy(path, data, new int[] {3, 2}, 2, "a"));
        assertFails("overruns", () -> OPS.saveNpy(path, data, new int[] {7}, 1));
        assertEquals(Nd4j.vstack(x, x), Nd4j.createFromNpyFile(file));
    }
}
