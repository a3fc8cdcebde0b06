package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.assertSameArray;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static dev.nd4jrust.tests.storage.Samples.elements;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.nd4jrust.tests.reference.Reference;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;

/** The array factory's algorithms, and the backend's settings. */
final class FactoryTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 8, 101})
    void theSameSeedShufflesAsOnNd4jNative(int rows) {
        Reference.Task<double[][]> task = () -> {
            List<INDArray> arrays = List.of(counting(rows, 2, 3), counting(2, rows).dup('f'), counting(rows));
            Nd4j.shuffle(arrays, new Random(rows), List.of(new int[] {1, 2}, new int[] {0}, new int[] {0}));
            return arrays.stream().map(Samples::elements).toArray(double[][]::new);
        };
        assertArrayEquals(Reference.call(task), task.run());
    }

    @Test
    void aShuffleNeedsEqualCountsAndLeavesOneRowAlone() {
        List<INDArray> unequal = List.of(counting(3, 2), counting(4, 2));
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.shuffle(unequal, new Random(1), 1));
        INDArray row = counting(1, 3);
        Nd4j.shuffle(row, new Random(1), 1);
        assertElements(row, 0, 1, 2);
    }

    @ParameterizedTest
    @ValueSource(chars = {'c', 'f'})
    void sortingFollowsNd4jNative(char order) {
        Reference.Task<double[][]> task = () -> {
            INDArray cube = Nd4j.create(new Random(5).doubles(60).toArray(), new long[] {3, 4, 5}, order);
            return new double[][] {
                elements(Nd4j.sort(cube.dup(order), true)),
                elements(Nd4j.sort(cube.dup(order), 1, false)),
                elements(Nd4j.factory().sort(cube.dup(order), false, 0, 1)),
                elements(Nd4j.factory().sort(cube.dup(order), true, 0, 2)),
                elements(Nd4j.sort(cube.slice(2, 1), false)),
                elements(cube)
            };
        };
        assertArrayEquals(Reference.call(task), task.run());
    }

    @Test
    void pullRowsTakesRowsOrColumns() {
        INDArray matrix = counting(3, 2);
        assertElements(Nd4j.pullRows(matrix, 1, new int[] {2, 0}, 'f'), 4, 5, 0, 1);
        assertElements(Nd4j.pullRows(matrix, Nd4j.zeros(DataType.DOUBLE, 3, 1), 0, 1), 1, 3, 5);
        assertThrows(IllegalArgumentException.class, () -> Nd4j.factory().pullRows(matrix, 1, new int[] {3}));
        assertThrows(IllegalStateException.class, () -> Nd4j.pullRows(matrix, matrix.like(), 1, 0));
    }

    @Test
    void tearKeepsTheType() {
        INDArray[] columns = Nd4j.tear(counting(2, 3), 0);
        assertEquals(3, columns.length);
        assertSameArray(Nd4j.createFromArray(2.0, 5.0), columns[2]);
    }

    @Test
    void averagesArePropagatedAndSumsAccumulated() {
        INDArray[] arrays = {counting(2, 2), counting(2, 2).transpose()};
        assertElements(Nd4j.accumulate(arrays), 0, 3, 3, 6);
        assertElements(Nd4j.accumulate(counting(4), arrays), 0, 4, 5, 9);
        assertElements(Nd4j.averageAndPropagate(arrays), 0, 1.5, 1.5, 3);
        assertElements(arrays[1], 0, 1.5, 1.5, 3);
    }

    @Test
    void arraysAreJoinedAndFlattened() {
        INDArray matrix = counting(2, 2);
        assertElements(Nd4j.hstack(matrix, matrix.transpose()), 0, 1, 0, 2, 2, 3, 1, 3);
        assertElements(Nd4j.toFlattened('f', matrix, counting(2)), 0, 2, 1, 3, 0, 1);
        assertElements(Nd4j.create(List.of(matrix.getRow(1), matrix.getRow(0)), 2, 2), 2, 3, 0, 1);
        assertThrows(ND4JIllegalStateException.class, () -> Nd4j.vstack(matrix, counting(1, 3)));
        assertThrows(IllegalStateException.class, () -> Nd4j.create(new double[][] {{1, 2}, {3}}));
    }

    @Test
    void theThreadCountCanBeSetThroughEitherInterface() {
        int threads = Nd4j.getEnvironment().maxThreads();
        NativeOps nativeOps = NativeOpsHolder.getInstance().getDeviceNativeOps();
        try {
            nativeOps.setOmpNumThreads(1);
            assertEquals(1, Nd4j.getEnvironment().maxThreads());
        } finally {
            Nd4j.getEnvironment().setMaxThreads(threads);
        }
        assertEquals(threads, nativeOps.ompGetMaxThreads());
    }
}
