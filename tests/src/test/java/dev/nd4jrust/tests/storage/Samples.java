package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Small arrays for the storage tests, and a way to read them that runs no op. */
final class Samples {
    static final String TYPES = "dev.nd4jrust.tests.storage.Samples#types";

    /** The first integer that a double cannot hold. */
    static final long ODD = (1L << 53) + 1;

    private Samples() {
    }

    static Stream<DataType> types() {
        return Arrays.stream(DataType.values()).filter(type -> type.width() > 0);
    }

    /** Returns 0, 1, 2 and so on, by rows. */
    static INDArray counting(DataType type, long... shape) {
        long length = LongStream.of(shape).reduce(1, Math::multiplyExact);
        return Nd4j.create(LongStream.range(0, length).toArray(), shape, type);
    }

    static INDArray counting(long... shape) {
        return counting(DataType.DOUBLE, shape);
    }

    /** Returns the elements by rows. */
    static double[] elements(INDArray array) {
        return LongStream.range(0, array.length()).mapToDouble(i -> array.getScalar(i).getDouble(0)).toArray();
    }

    static void assertElements(INDArray array, double... expected) {
        assertArrayEquals(expected, elements(array));
    }

    static void assertSameArray(INDArray expected, INDArray actual) {
        assertEquals(expected.dataType(), actual.dataType());
        assertArrayEquals(expected.shape(), actual.shape());
        assertEquals(expected.isEmpty(), actual.isEmpty());
        for (long i = 0; i < expected.length(); i++) {
            assertEquals(element(expected.getScalar(i)), element(actual.getScalar(i)), "element " + i);
        }
    }

    private static Object element(INDArray scalar) {
        return scalar.isS() ? scalar.getString(0) : scalar.getNumber(0);
    }
}
