package dev.nd4jrust.tests.cuda;

import static dev.nd4jrust.tests.cuda.Copies.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import dev.nd4jrust.memory.GpuHeap;
import dev.nd4jrust.memory.Gpus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Running out of a GPU's memory collects garbage, retries, and then throws. */
final class FullGpuTest {
    private static final int PARTS = 16;
    private static final int MEBIBYTE = 1 << 20;

    private final int gpu = Gpus.current();
    private final long part = GpuHeap.of(gpu).totalBytes() / PARTS;

    @Test
    void droppedArraysMakeRoom() {
        for (int round = 0; round < 3 * PARTS; round++) {
            onGpu(part);
        }
        assertTrue(Nd4j.getMemoryManager().allocatedMemory(gpu) <= PARTS * part);
    }

    @Test
    void aFullGpuThrowsAndWorksAgainOnceArraysAreClosed() {
        List<INDArray> held = new ArrayList<>();
        OutOfMemoryError error = fill(held);
        assertTrue(error.getMessage().contains(part + " bytes on GPU " + gpu), error.getMessage());
        assertTrue(Nd4j.getEnvironment().getDeviceCouner(gpu) >= held.size() * part);
        held.forEach(INDArray::close);
        onGpu(part).close();
    }

    @Test
    void anOpThatNeedsATemporaryThrowsUntilArraysAreDropped() {
        INDArray x = onGpu(part + MEBIBYTE);
        x.putScalar(0, 7);
        // The two overlap, so the op first copies its input.
        Runnable shift = () -> x.get(interval(MEBIBYTE, part + MEBIBYTE)).assign(x.get(interval(0, part)));
        List<INDArray> held = new ArrayList<>();
        fill(held);
        assertThrows(OutOfMemoryError.class, shift::run);
        held.clear();
        shift.run();
        assertEquals(7, x.get(interval(MEBIBYTE, MEBIBYTE + 1)).dup().getInt(0));
        x.close();
    }

    @Test
    void anOpThatIsRefusedMemoryLeavesItsOperandsAsTheyWere() {
        INDArray x = counting(MEBIBYTE);
        Nd4j.getEnvironment().setDeviceLimit(gpu, MEBIBYTE);
        try {
            OutOfMemoryError error = assertThrows(OutOfMemoryError.class, () -> x.addi(1));
            assertTrue(error.getMessage().contains("the limit is " + MEBIBYTE), error.getMessage());
        } finally {
            Nd4j.getEnvironment().setDeviceLimit(gpu, 0);
        }
        assertEquals(8, x.addi(1).getDouble(7));
    }

    private OutOfMemoryError fill(List<INDArray> held) {
        return assertThrows(OutOfMemoryError.class, () -> {
            while (held.size() <= PARTS) {
                held.add(onGpu(part));
            }
        });
    }

    private static INDArray onGpu(long bytes) {
        INDArray array = Nd4j.createUninitialized(DataType.INT8, bytes);
        Nd4j.getAffinityManager().touch(array);
        return array;
    }
}
