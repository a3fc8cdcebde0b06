package dev.nd4jrust.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Arrays of every type in every layout, by name, on the running backend. */
final class Samples {
    private Samples() {
    }

    static TreeMap<String, INDArray> arrays() {
        TreeMap<String, INDArray> arrays = new TreeMap<>();
        for (DataType type : DataType.values()) {
            if (type.width() > 0) {
                addLayouts(arrays, type);
            }
        }
        arrays.put("wide integers", Nd4j.createFromArray(Long.MIN_VALUE, (1L << 53) + 1, Long.MAX_VALUE));
        arrays.put("special values", Nd4j.createFromArray(Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE));
        arrays.put("larger than a stream's buffer", Nd4j.linspace(DataType.FLOAT, 0, 100_000, 1));
        INDArray strings = Nd4j.create(List.of("größe", "", "日本", "😀"), 2, 2);
        arrays.put("strings", strings);
        arrays.put("transposed strings", strings.transpose());
        return arrays;
    }

    private static void addLayouts(Map<String, INDArray> arrays, DataType type) {
        // No symmetry maps this pattern onto itself, so even a BOOL array shows a mistaken layout.
        long[] elements = LongStream.range(0, 24).map(k -> k * k % 7 == 2 ? 0 : k + 1).toArray();
        INDArray cube = Values.ofIntegers(type, new long[] {2, 3, 4}, elements).toArray();
        arrays.put(type + " by rows", cube);
        arrays.put(type + " by columns", cube.dup('f'));
        arrays.put(type + " permuted", cube.permute(1, 0, 2));
        arrays.put(type + " sliced", cube.slice(1));
        arrays.put(type + " strided", cube.get(NDArrayIndex.all(), NDArrayIndex.all(), NDArrayIndex.interval(0, 3, 4)));
        arrays.put(type + " scalar", Nd4j.scalar(5).castTo(type));
        arrays.put(type + " without rows", Nd4j.create(type, 0, 3));
        arrays.put(type + " without a shape", Nd4j.empty(type));
    }

    static Map<String, Values> valuesOf(Map<String, INDArray> arrays) {
        Map<String, Values> values = new TreeMap<>();
        arrays.forEach((name, array) -> values.put(name, Values.of(array)));
        return values;
    }

    static void assertSame(Map<String, Values> expected, Map<String, Values> actual) {
        assertEquals(expected.keySet(), actual.keySet());
        expected.forEach((name, values) -> {
            Agreement.assertSameForm(name, values, actual.get(name));
            Agreement.assertElements(name, values, actual.get(name), 0);
        });
    }
}
