package dev.nd4jrust.tests.storage;

import static dev.nd4jrust.tests.storage.Samples.assertElements;
import static dev.nd4jrust.tests.storage.Samples.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.DoublePointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;

/** Off-heap memory lasts as long as it can be reached, and no longer. */
final class LifetimeTest {
    private static final long MEBIBYTE = 1 << 20;

    private static long liveBytes() {
        return Nd4j.getEnvironment().getDeviceCouner(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1000})
    void aClosedArrayAndItsViewsThrow(int size) {
        INDArray array = Nd4j.zeros(DataType.FLOAT, size, size);
        INDArray row = array.getRow(1);
        assertFalse(row.closeable());
        array.close();
        assertTrue(row.wasClosed());
        assertThrows(IllegalStateException.class, () -> array.getDouble(0, 0));
        assertThrows(IllegalStateException.class, () -> row.putScalar(0, 1));
        assertThrows(IllegalStateException.class, row::dup);
        assertThrows(IllegalStateException.class, row::sum);
        assertThrows(IllegalStateException.class, () -> array.data().pointer());
    }

    @ParameterizedTest
    @ValueSource(longs = {2000, 40_000, 32 * MEBIBYTE})
    void droppedArraysAreFreedThoughTheHeapIsIdle(long bytes) {
        long before = liveBytes();
        long bound = 2 * before + 1200 * MEBIBYTE;
        for (long made = 0; made < 2 * bound; made += bytes) {
            Nd4j.createUninitialized(DataType.INT8, bytes);
            assertTrue(liveBytes() < bound, () -> liveBytes() + " bytes are held");
        }
    }

    @Test
    void aLimitIsMetByCollectingAndThenByAnError() {
        Environment environment = Nd4j.getEnvironment();
        assumeTrue(environment.isCPU(), "a GPU's limit counts only arrays that it has used: see FullGpuTest");
        long limit = environment.getDeviceLimit(0);
        environment.setDeviceLimit(0, liveBytes() + 40 * MEBIBYTE);
        List<INDArray> held = new ArrayList<>();
        try {
            for (int i = 0; i < 12; i++) {
                Nd4j.createUninitialized(DataType.INT8, 16 * MEBIBYTE);
            }
            assertThrows(OutOfMemoryError.class, () -> {
                while (held.size() < 1000) {
                    held.add(Nd4j.createUninitialized(DataType.INT8, 16 * MEBIBYTE));
                }
            });
            assertTrue(held.size() >= 2 && liveBytes() <= environment.getDeviceLimit(0));
            held.forEach(INDArray::close);
            assertEquals(0, Nd4j.zeros(DataType.INT8, 16 * MEBIBYTE).getDouble(5));
        } finally {
            environment.setDeviceLimit(0, limit);
        }
    }

    @Test
    void anImpossibleAllocationThrows() {
        assertThrows(OutOfMemoryError.class, () -> Nd4j.zeros(DataType.FLOAT, 1L << 25, 1L << 25));
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 10_000})
    void viewsAndPointersKeepTheirMemory(int length) throws InterruptedException {
        INDArray view = counting(length).reshape(2, -1).getColumn(1);
        DoublePointer pointer = (DoublePointer) counting(length).data().addressPointer();
        DoubleBuffer nio = counting(length).data().asNioDouble();
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 300; i++) {
                Nd4j.zeros(DataType.DOUBLE, length);
            }
            System.gc();
            Thread.sleep(10);
        }
        assertElements(view, 1, length / 2 + 1);
        assertEquals(3, pointer.get(3));
        assertEquals(3, nio.get(3));
    }

    @Test
    void theShapeCacheIsBounded() {
        for (int length = 1; length <= 20_000; length++) {
            assertEquals(length, Nd4j.zeros(DataType.INT8, length, 0).shapeInfoDataBuffer().getLong(1));
        }
        assertTrue(Nd4j.getShapeInfoProvider().getCachedBytes() < MEBIBYTE / 4);
    }
}
