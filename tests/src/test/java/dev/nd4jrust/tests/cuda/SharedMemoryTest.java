package dev.nd4jrust.tests.cuda;

import static dev.nd4jrust.tests.cuda.Copies.assertBytes;
import static dev.nd4jrust.tests.cuda.Copies.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.indexer.DoubleIndexer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager.Location;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.memory.enums.LearningPolicy;
import org.nd4j.linalg.api.memory.enums.LocationPolicy;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Memory that user code can reach directly agrees with the GPU before and after every op. */
final class SharedMemoryTest {
    private static final int LENGTH = 100;

    @Test
    void aPointerAnIndexerAndANioBufferStayLive() {
        INDArray x = counting(LENGTH).addi(1);
        DoublePointer pointer = (DoublePointer) x.data().pointer();
        DoubleIndexer indexer = (DoubleIndexer) x.data().indexer();
        DoubleBuffer nio = x.data().asNioDouble();
        assertEquals(6, pointer.get(5));
        x.muli(2);
        assertEquals(12, indexer.get(5));
        pointer.put(0, -1);
        indexer.put(1, -2);
        nio.put(2, -3);
        x.muli(10);
        assertEquals(-60, nio.get(0) + nio.get(1) + nio.get(2));
    }

    @Test
    void anOpCopiesOnlyThePartOfTheUsersMemoryThatItSpans() {
        try (DoublePointer memory = new DoublePointer(new double[LENGTH])) {
            INDArray x = Nd4j.create(Nd4j.getDataBufferFactory().create(memory, LENGTH), new long[] {10, 10});
            memory.put(31, 4);
            assertBytes(80, 80, () -> x.getRow(3).addi(1));
            assertEquals(5, memory.get(31));
            memory.put(0, 100);
            assertEquals(114, x.sumNumber().doubleValue());
        }
    }

    @Test
    void taggingTheHostEndsTheCopiesUntilThePointerIsTakenAgain() {
        INDArray x = Nd4j.create(DataType.DOUBLE, LENGTH);
        ((DoublePointer) x.data().pointer()).put(7, 3);
        Nd4j.getAffinityManager().tagLocation(x, Location.HOST);
        assertBytes(LENGTH * Double.BYTES, 0, () -> x.addi(1).muli(2));
        assertEquals(8, ((DoublePointer) x.data().pointer()).get(7));
    }

    @Test
    void savingOrCompressingAnArrayLeavesItOnTheGpu() throws IOException {
        INDArray x = counting(LENGTH).addi(1);
        Nd4j.toByteArray(x);
        Nd4j.toNpyByteArray(x);
        Nd4j.getCompressor().compress(x, "GZIP");
        assertBytes(0, 0, () -> x.addi(1));
    }

    @Test
    void aMappedFileHasEachResult(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("mapped"), new byte[4096]);
        WorkspaceConfiguration configuration = WorkspaceConfiguration.builder()
                .initialSize(4096)
                .policyLocation(LocationPolicy.MMAP)
                .policyLearning(LearningPolicy.NONE)
                .tempFilePath(file.toString())
                .build();
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(configuration, "mapped twin");
        try (workspace) {
            Nd4j.create(DataType.DOUBLE, LENGTH).addi(2.5);
        }
        DoubleBuffer stored = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder()).asDoubleBuffer();
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertEquals(2.5, stored.get(LENGTH - 1));
    }
}
