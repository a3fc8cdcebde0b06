package dev.nd4jrust.tests.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.memory.Transfers;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Counts the copies that code makes between the host and this thread's GPU. */
final class Copies {
    private Copies() {
    }

    static Transfers during(Runnable work) {
        Transfers before = Gpus.transfers(Gpus.current());
        work.run();
        return Gpus.transfers(Gpus.current()).since(before);
    }

    static void assertBytes(long up, long down, Runnable work) {
        Transfers made = during(work);
        assertEquals(List.of(up, down), List.of(made.uploadedBytes(), made.downloadedBytes()), "bytes up and down");
    }

    /** Returns 0, 1, 2 and so on, as DOUBLE elements that only the host has. */
    static INDArray counting(int length) {
        return Nd4j.createFromArray(IntStream.range(0, length).asDoubleStream().toArray());
    }
}
