package dev.nd4jrust.tests.cuda;

import static dev.nd4jrust.tests.cuda.Copies.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
        OutOfMemoryError error = assertThrows(OutOfMemoryError.class, () -> {
            while (held.size() <= PARTS) {
                held.add(onGpu(part));
            }
        });
        assertTrue(error.getMessage().contains(part + " bytes on GPU " + gpu), error.getMessage());
        assertTrue(Nd4j.getEnvironment().getDeviceCouner(gpu) >= held.size() * part);
        held.forEach(INDArray::close);
        onGpu(part).close();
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

    private static INDArray onGpu(long bytes) {
        INDArray array = Nd4j.createUninitialized(DataType.INT8, bytes);
        Nd4j.getAffinityManager().touch(array);
        return array;
    }
}
