package dev.nd4jrust.tests.large;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** An array of more than 2^31 bytes, all 1 but for a 7 and a -5 near its end. At most two such arrays live at once. */
final class HugeArraysTest {
    private static final long COLUMNS = 1 << 16;
    private static final long ROWS = (1 << 15) + 1;
    private static final long LENGTH = ROWS * COLUMNS;
    private static final long SEVEN = LENGTH - 3;

    private static INDArray huge;

    @TempDir
    Path folder;

    @BeforeAll
    static void create() {
        huge = Nd4j.createUninitialized(DataType.INT8, LENGTH).assign(1);
        huge.putScalar(SEVEN, 7).putScalar(SEVEN + 1, -5);
    }

    @AfterAll
    static void close() {
        huge.close();
    }

    private static void assertEnd(INDArray array, long... expected) {
        long length = array.length();
        INDArray end = array.reshape(length).get(interval(length - expected.length, length));
        assertArrayEquals(expected, end.toLongVector());
    }

    private static void assertWhole(INDArray array, long... end) {
        try (array) {
            assertEquals(LENGTH, array.length());
            assertEnd(array, end);
        }
    }

    @Test
    void elementsAndViews() {
        assertEquals(7, huge.getLong(SEVEN));
        INDArray matrix = huge.reshape(ROWS, COLUMNS);
        assertEquals(7, matrix.getDouble(ROWS - 1, COLUMNS - 3));
        assertEquals(7, matrix.transpose().getDouble(COLUMNS - 3, ROWS - 1));
        assertEnd(matrix.getRow(ROWS - 1), 7, -5, 1);
        assertEnd(matrix.slice(ROWS - 1), 7, -5, 1);
        assertEnd(matrix.tensorAlongDimension(ROWS - 1, 1), 7, -5, 1);
        assertEnd(matrix.getColumn(COLUMNS - 3).dup(), 1, 7);
        assertEnd(matrix.getRows(0, (int) ROWS - 1), 7, -5, 1);
        assertEquals(7, huge.get(interval(1, 2, LENGTH)).getLong(SEVEN / 2));
        assertTrue(matrix.toString().endsWith("1]]"));
    }

    @Test
    void creation() {
        assertWhole(Nd4j.zeros(DataType.BOOL, LENGTH), 0);
        assertWhole(Nd4j.ones(DataType.INT8, ROWS, COLUMNS), 1);
        assertWhole(Nd4j.valueArrayOf(new long[] {LENGTH}, 3, DataType.INT8), 3);
    }

    @Test
    void copiesAndArithmetic() {
        assertWhole(huge.dup(), 7, -5, 1);
        assertWhole(huge.add(huge), 14, -10, 2);
        assertWhole(huge.gt(1), 1, 0, 0);
        assertWhole(Transforms.abs(huge), 7, 5, 1);
    }

    @Test
    void reductions() {
        assertEquals(SEVEN, huge.argMax().getLong(0));
        assertEquals(-5, huge.minNumber().intValue());
        assertEquals(LENGTH, Nd4j.math().countNonZero(huge).getLong(0));
        assertEnd(huge.reshape(ROWS, COLUMNS).max(0), 7, 1, 1);
    }

    @Test
    void joiningAndIndexing() {
        assertWhole(Nd4j.concat(0, huge.get(interval(2, LENGTH)), huge.get(interval(0, 2))), 7, -5, 1, 1, 1);
        assertEnd(new NDBase().gather(huge, Nd4j.createFromArray(SEVEN + 1, SEVEN), 0), -5, 7);
        assertEnd(huge.get(NDArrayIndex.indices(SEVEN + 1, SEVEN)), -5, 7);
        assertEnd(new NDBase().slice(huge, Nd4j.createFromArray(SEVEN), Nd4j.createFromArray(2L)), 7, -5);
    }

    @Test
    void sortingItsLastRows() {
        try (INDArray copy = huge.dup()) {
            Nd4j.sort(copy.reshape(ROWS, COLUMNS).get(interval(ROWS - 2, ROWS)), 1, true);
            assertEnd(copy, 1, 1, 7);
            assertEquals(-5, copy.getLong(LENGTH - COLUMNS));
        }
    }

    @Test
    void nd4jsOwnFormatIsWrittenAndRead() throws IOException {
        File file = folder.resolve("huge.bin").toFile();
        Nd4j.saveBinary(huge, file);
        assertWhole(Nd4j.readBinary(file), 7, -5, 1);
    }

    @Test
    void npyIsWrittenToMemory() {
        Pointer file = Nd4j.convertToNumpy(huge);
        assertEquals(7, new BytePointer(file).get(file.limit() - 3));
        assertTrue(file.limit() > LENGTH);
    }

    @Test
    void npyAndNpzFilesAreRead() throws IOException {
        Path npy = folder.resolve("huge.npy");
        try (OutputStream out = Files.newOutputStream(npy)) {
            writeNpy(out);
        }
        assertWhole(Nd4j.createFromNpyFile(npy.toFile()), 7, -5, 1);
        Files.delete(npy);
        Path npz = folder.resolve("huge.npz");
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(npz), 1 << 20))) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            zip.putNextEntry(new ZipEntry("huge.npy"));
            writeNpy(zip);
        }
        assertWhole(assertDoesNotThrow(() -> Nd4j.createFromNpzFile(npz.toFile())).get("huge"), 7, -5, 1);
    }

    private static void writeNpy(OutputStream out) throws IOException {
        String fields = "{'descr': '|i1', 'fortran_order': False, 'shape': (" + LENGTH + ",)}";
        String header = String.format("%-117s\n", fields);
        out.write(("\u0093NUMPY\1\0v\0" + header).getBytes(StandardCharsets.ISO_8859_1));
        byte[] row = new byte[(int) COLUMNS];
        Arrays.fill(row, (byte) 1);
        for (long k = 1; k < ROWS; k++) {
            out.write(row);
        }
        row[row.length - 3] = 7;
        row[row.length - 2] = -5;
        out.write(row);
    }
}
