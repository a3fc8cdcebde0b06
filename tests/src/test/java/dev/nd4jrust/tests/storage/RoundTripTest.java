package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.ODD;
import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.assertSameArray;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nd4jrust.tests.reference.Reference;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.graph.FlatArray;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.buffer.DataTypeEx;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.serde.binary.BinarySerde;

/** Arrays come back unchanged from each of ND4J's binary formats and codecs. */
final class RoundTripTest {
    private static List<INDArray> layouts(DataType type) {
        INDArray cube = counting(type, 2, 3, 4);
        return List.of(cube, cube.dup('f'), cube.permute(1, 0, 2), cube.slice(1, 2), cube.getScalar(5),
                Nd4j.zeros(type, 0, 3));
    }

    private static byte[] binary(INDArray array) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Nd4j.write(bytes, array);
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static INDArray throughFlatBuffers(INDArray array) {
        FlatBufferBuilder builder = new FlatBufferBuilder();
        builder.finish(array.toFlatArray(builder));
        return Nd4j.createFromFlatArray(FlatArray.getRootAsFlatArray(builder.dataBuffer()));
    }

    @ParameterizedTest
    @MethodSource(Samples.TYPES)
    void everyLayoutSurvivesEveryFormat(DataType type) {
        for (INDArray array : layouts(type)) {
            assertSameArray(array, Nd4j.fromByteArray(binary(array)));
            assertSameArray(array, SerializationUtils.clone(array));
            assertSameArray(array, BinarySerde.toArray(BinarySerde.toByteBuffer(array)));
            assertSameArray(array, Nd4j.getCompressor().decompress(Nd4j.getCompressor().compress(array.dup(), "GZIP")));
            // nd4j-api's reader of FlatBuffers has no case for these two.
            if (type != DataType.UINT32 && type != DataType.UINT64) {
                assertSameArray(array, throughFlatBuffers(array));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(Samples.TYPES)
    void theBinaryFormatIsNd4jNativesByteForByte(DataType type) {
        Reference.Task<byte[]> task = () -> binary(counting(type, 2, 3).dup('f'));
        assertArrayEquals(Reference.call(task), task.run());
    }

    @Test
    void wideIntegersSurviveBinarySerde() {
        assertEquals(ODD, BinarySerde.toArray(BinarySerde.toByteBuffer(Nd4j.createFromArray(ODD))).getLong(0));
    }

    @Test
    void stringsSurvive() {
        INDArray strings = Nd4j.create(List.of("größe", "", "日本", "😀"), 2, 2);
        for (INDArray array : List.of(strings, strings.transpose(), strings.getColumn(0))) {
            assertSameArray(array, Nd4j.fromByteArray(binary(array)));
            assertSameArray(array, SerializationUtils.clone(array));
            assertSameArray(array, throughFlatBuffers(array));
            assertSameArray(array, BinarySerde.toArray(BinarySerde.toByteBuffer(array)));
        }
    }

    @Test
    void theShapelessEmptyArraySurvives() {
        INDArray empty = Nd4j.empty(DataType.INT32);
        assertSameArray(empty, SerializationUtils.clone(empty));
        assertSameArray(empty, Nd4j.fromByteArray(binary(empty)));
    }

    @Test
    void aBareBufferSurvivesJavaSerialisation() {
        DataBuffer buffer = SerializationUtils.clone(counting(DataType.INT16, 2, 2).getRow(1).data());
        assertEquals(DataType.INT16, buffer.dataType());
        assertArrayEquals(new long[] {2, 3}, buffer.asLong());
    }

    @Test
    void aCompressedArrayIsUnpackedWhenItIsRead() {
        INDArray array = counting(2, 2);
        Nd4j.getCompressor().compressi(array, "GZIP");
        assertTrue(array.isCompressed());
        assertElements(array.getRow(1), 2, 3);
    }

    @Test
    void theThresholdCodecMovesOneStepOutOfTheOriginal() {
        Nd4j.getCompressor().getCompressor("THRESHOLD").configure(0.5);
        INDArray array = Nd4j.createFromArray(0.25, -2, 0.5, 0, 0.75);
        INDArray compressed = Nd4j.getCompressor().compress(array, "THRESHOLD");
        assertElements(array, 0.25, -1.5, 0, 0, 0.25);
        assertSameArray(Nd4j.createFromArray(0, -0.5, 0.5, 0, 0.5), Nd4j.getCompressor().decompress(compressed));
        assertNull(Nd4j.getCompressor().compress(array, "THRESHOLD"));
    }

    @Test
    void conversionsNarrowAndWiden() {
        DataBuffer floats = Nd4j.createBuffer(new float[] {1.5f, 2049, -3});
        DataBuffer halves = Nd4j.factory().convertDataEx(DataTypeEx.FLOAT, floats, DataTypeEx.FLOAT16);
        assertEquals(DataType.COMPRESSED, halves.dataType());
        DataBuffer doubles = Nd4j.factory().convertDataEx(DataTypeEx.FLOAT16, halves, DataTypeEx.DOUBLE);
        assertArrayEquals(new double[] {1.5, 2048, -3}, doubles.asDouble());
    }
}
