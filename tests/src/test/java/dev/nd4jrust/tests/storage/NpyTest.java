package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.assertSameArray;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Reference;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** npy and npz files, built here byte by byte from NumPy's description of the format. */
final class NpyTest {
    @TempDir
    Path folder;

    static byte[] npy(int version, String descr, boolean fortran, String shape, int... elementBytes) {
        byte[] text = ("{'descr': " + descr + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': "
                + shape + ", }\n").getBytes(UTF_8);
        ByteBuffer file = ByteBuffer.allocate(12 + text.length + elementBytes.length).order(ByteOrder.LITTLE_ENDIAN);
        file.put((byte) 0x93).put("NUMPY".getBytes(UTF_8)).putShort((short) version).putShort((short) text.length);
        if (version > 1) {
            file.putShort((short) 0);
        }
        file.put(text);
        Arrays.stream(elementBytes).forEach(value -> file.put((byte) value));
        return Arrays.copyOf(file.array(), file.position());
    }

    private INDArray read(byte[] bytes) throws IOException {
        INDArray array = Nd4j.createFromNpyFile(Files.write(folder.resolve("array.npy"), bytes).toFile());
        assertSameArray(array, Nd4j.createNpyFromByteArray(bytes));
        return array;
    }

    private static void assertRefused(Executable reading, String... words) {
        String message = assertThrows(IllegalStateException.class, reading).getMessage();
        assertTrue(Arrays.stream(words).allMatch(message::contains), message);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void readsEitherByteOrderAndFortranOrder(int version) throws IOException {
        assertElements(read(npy(version, "'>i2'", true, "(2, 2)", 0, 1, 0, 3, 0, 2, 1, 0)), 1, 2, 3, 256);
        assertElements(read(npy(version, "'<u2'", false, "(2,)", 1, 0, 255, 255)), 1, 65535);
    }

    @Test
    void readsHalfBooleanScalarAndEmpty() throws IOException {
        assertElements(read(npy(1, "'<f2'", false, "(2,)", 0, 0x3c, 0, 0xc1)), 1, -2.5);
        assertSameArray(Nd4j.create(new boolean[] {true, false}), read(npy(1, "'|b1'", false, "(2,)", 7, 0)));
        assertSameArray(Nd4j.scalar(1f), read(npy(1, "'>f4'", false, "()", 0x3f, 0x80, 0, 0)));
        assertSameArray(Nd4j.zeros(DataType.DOUBLE, 0, 3), read(npy(1, "'<f8'", false, "(0, 3)")));
    }

    @Test
    void aRefusalNamesTheFileAndTheCause() {
        assertRefused(() -> read(npy(1, "'<c8'", false, "(0,)")), ".npy", "<c8");
        assertRefused(() -> read(npy(1, "'|O'", false, "(0,)")), ".npy", "|O");
        assertRefused(() -> read(npy(1, "[('age', '<i4')]", false, "(0,)")), ".npy", "age");
        assertRefused(() -> read(npy(1, "'<f4'", false, "(1000000000000,)", 0)), ".npy", "truncated");
        assertRefused(() -> read("1,2,3\n4,5,6\n".getBytes(UTF_8)), ".npy", "not an npy file");
        assertRefused(() -> Nd4j.createNpyFromByteArray(npy(1, "'<f4'", false, "(2,)", 0)), "truncated");
    }

    private Path archive(int level) throws IOException {
        Path file = folder.resolve("arrays.npz");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            zip.setLevel(level);
            zip.putNextEntry(new ZipEntry("weights.npy"));
            zip.write(npy(1, "'|i1'", true, "(2, 2)", 101, 103, 102, -104));
            zip.putNextEntry(new ZipEntry("größe.npy"));
            zip.write(npy(1, "'|u1'", false, "()", 200));
        }
        return file;
    }

    @Test
    void readsACompressedArchive() throws Exception {
        Map<String, INDArray> arrays = Nd4j.createFromNpzFile(archive(Deflater.BEST_COMPRESSION).toFile());
        assertEquals(List.of("weights", "größe"), List.copyOf(arrays.keySet()));
        assertElements(arrays.get("weights"), 101, 102, 103, -104);
        assertElements(arrays.get("größe"), 200);
    }

    @Test
    void aDamagedArchiveIsRefused() throws IOException {
        Path file = archive(Deflater.NO_COMPRESSION);
        byte[] bytes = Files.readAllBytes(file);
        bytes[new String(bytes, ISO_8859_1).indexOf("egf")]++;
        Files.write(file, bytes);
        assertRefused(() -> Nd4j.createFromNpzFile(file.toFile()), "arrays.npz", "weights", "checksum");
        Files.write(file, Arrays.copyOf(bytes, 100));
        assertRefused(() -> Nd4j.createFromNpzFile(file.toFile()), "arrays.npz", "not an npz file");
    }

    @ParameterizedTest
    @MethodSource(Samples.TYPES)
    void nd4jNativeReadsWhatIsWrittenFromAView(DataType type) {
        byte[] bytes = Nd4j.toNpyByteArray(counting(type, 2, 3, 2).slice(1).transpose());
        Reference.Task<byte[]> reading = () -> Nd4j.createNpyFromByteArray(bytes).data().asBytes();
        assertArrayEquals(Reference.call(reading), reading.run());
        INDArray read = Nd4j.createNpyFromByteArray(bytes);
        DataType stored = type == DataType.BFLOAT16 ? DataType.FLOAT : type;
        assertSameArray(Nd4j.create(new long[] {6, 8, 10, 7, 9, 11}, new long[] {2, 3}, stored), read);
    }
}
