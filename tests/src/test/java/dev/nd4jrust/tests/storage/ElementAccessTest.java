package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.ODD;
import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.indices;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.newAxis;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import dev.nd4jrust.tests.reference.Reference;
import java.util.Arrays;
import java.util.List;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;

/** Elements and parts of arrays and buffers, in and out of range. */
final class ElementAccessTest {
    @ParameterizedTest
    @MethodSource(Samples.TYPES)
    void valuesAreStoredAsOnNd4jNative(DataType type) {
        Reference.Task<String> task = () -> {
            DataBuffer buffer = Nd4j.createTypedBuffer(new double[] {0, 1, 2.75, 100.1, 127}, type);
            buffer.put(1, 77L);
            buffer.put(4, 0.3f);
            return Arrays.toString(buffer.asDouble()) + Arrays.toString(buffer.asLong())
                    + Arrays.toString(buffer.asBytes()) + buffer.indexer().getClass().getSimpleName();
        };
        assertEquals(Reference.call(task), task.run());
    }

    @Test
    void wideIntegersKeepEveryBit() {
        INDArray longs = Nd4j.zeros(DataType.INT64, 2).put(1, Nd4j.scalar(ODD));
        assertArrayEquals(new long[] {0, ODD}, longs.data().dup().asLong());
        INDArray unsigned = Nd4j.zeros(DataType.UINT64, 1).putScalar(0, 0x1.8p63);
        assertEquals(0xC000_0000_0000_0000L, unsigned.getLong(0));
        assertEquals(0x1.8p63, unsigned.getDouble(0));
    }

    @Test
    void negativeIndicesCountFromTheEnd() {
        INDArray matrix = counting(3, 4);
        assertEquals(11, matrix.getDouble(-1));
        assertEquals(6, matrix.getDouble(-2, -2));
        assertElements(matrix.slice(-1), 8, 9, 10, 11);
        assertElements(matrix.get(point(-1), interval(-2, 4)), 10, 11);
    }

    @Test
    void indicesOutOfRangeAreRefused() {
        INDArray corner = counting(4, 4).get(interval(0, 2), interval(0, 2));
        assertThrows(IndexOutOfBoundsException.class, () -> corner.getDouble(0, 2));
        assertThrows(IllegalArgumentException.class, () -> corner.getDouble(0, 3));
        assertThrows(IndexOutOfBoundsException.class, () -> counting(4).putScalar(4, 1));
        assertThrows(IllegalArgumentException.class, () -> corner.getDouble(4));
        assertThrows(IllegalArgumentException.class, () -> corner.putScalar(-3, 0, 1));
        assertThrows(IllegalArgumentException.class, () -> corner.get(all(), point(2)));
        assertThrows(IllegalArgumentException.class, () -> corner.get(indices(0, 2)));
        assertThrows(IllegalArgumentException.class, () -> corner.getRow(-1));
        assertThrows(IllegalArgumentException.class, () -> counting(2, 2, 2).putScalar(0, 2, 0, 1));
        assertThrows(IllegalStateException.class, () -> corner.get(interval(1, 3)));
        assertThrows(IllegalStateException.class, () -> Nd4j.empty().getDouble(0));
        assertThrows(IndexOutOfBoundsException.class, () -> counting(4).data().getDouble(4));
        assertThrows(IndexOutOfBoundsException.class, () -> counting(2).data().setData(new double[3]));
    }

    @Test
    void partsOfViewsAreRight() {
        INDArray column = counting(4, 3, 2).get(all(), all(), point(1));
        assertElements(column.get(point(3), interval(1, 3)), 21, 23);
        assertElements(column.getRow(2).getScalar(new int[] {1}), 15);
        assertArrayEquals(new long[] {4, 1, 3, 1}, column.get(all(), newAxis(), all(), newAxis()).shape());
        assertElements(column.get(indices(3, 0), indices(2, 2, 0)), 23, 23, 19, 5, 5, 1);
        assertElements(column.getRows(1, 0), 7, 9, 11, 1, 3, 5);
        assertElements(column.getColumns(2), 5, 11, 17, 23);
    }

    @Test
    void aNumberCanBePutAtListedIndices() {
        INDArray matrix = counting(3, 3).put(new INDArrayIndex[] {indices(0, 2), interval(1, 3)}, -1);
        assertElements(matrix, 0, -1, -1, 3, 4, 5, 6, -1, -1);
    }

    @Test
    void aReshapeThatCopiesKeepsItsOrder() {
        INDArray part = counting(3, 3).dup('f').get(interval(0, 2), all());
        assertElements(part.reshape('f', 3, 2), 0, 4, 3, 2, 1, 5);
        assertThrows(ND4JIllegalStateException.class, () -> part.reshape('f', true, 6));
        assertThrows(ND4JIllegalStateException.class, () -> part.reshape(-1, 4));
    }

    @Test
    void impossibleLayoutsAreRefused() {
        DataBuffer six = counting(6).data();
        long[] square = {2, 2};
        assertThrows(IllegalArgumentException.class, () -> Nd4j.create(six, square, new long[] {5, 1}, 0, 'c'));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.create(six, square, new long[] {2, 1}, 3, 'c'));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.create(six, square, new long[] {-2, 1}, 0, 'c'));
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.zeros(DataType.FLOAT, 1L << 32, 1L << 32));
        assertThrows(IllegalArgumentException.class, () -> Nd4j.zeros(DataType.FLOAT, (1L << 62) + 4));
    }

    @Test
    void indicesBeyondTheRangeOfAnIntWork() {
        long columns = (1L << 30) + 8;
        // Only the pages that are written are ever committed.
        try (INDArray huge = Nd4j.createUninitialized(DataType.INT8, 1, 3, columns)) {
            huge.putScalar(0, 2, columns - 1, 42);
            assertEquals(3 * columns, huge.stride()[0]);
            assertEquals(42, huge.getLong(3 * columns - 1));
            assertEquals(42, huge.slice(0).getRow(2).get(interval(columns - 2, columns)).getLong(1));
        }
    }

    @Test
    void pointersShareTheArraysMemory() {
        INDArray row = counting(DataType.FLOAT, 2, 3).getRow(1);
        ((FloatPointer) row.data().pointer()).put(row.offset(), 30);
        ((FloatPointer) row.data().addressPointer()).put(1, 40);
        ((FloatIndexer) row.data().indexer()).put(2, 50);
        assertElements(row, 30, 40, 50);
        assertEquals(30, row.data().asNioFloat().get());

        FloatPointer own = new FloatPointer(1f, 2f);
        Nd4j.create(Nd4j.createBuffer(own, 2, DataType.FLOAT)).putScalar(1, 7);
        assertEquals(7, own.get(1));
    }

    @Test
    void stringsKeepTheirTextThroughViewsAndCopies() {
        INDArray strings = Nd4j.create(List.of("größe", "日本", "", "😀"), 2, 2);
        assertEquals("日本", strings.getString(1));
        assertEquals("😀", strings.getRow(1).getString(1));
        assertEquals("日本", strings.transpose().dup('c').getString(2));
        assertEquals("größe", Nd4j.concat(0, strings, strings).getString(4));
        assertTrue(strings.toString().contains("größe"));
    }
}
