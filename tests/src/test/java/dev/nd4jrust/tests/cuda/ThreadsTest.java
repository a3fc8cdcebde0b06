package dev.nd4jrust.tests.cuda;

import static dev.nd4jrust.tests.cuda.Copies.assertBytes;
import static dev.nd4jrust.tests.cuda.Copies.counting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nd4jrust.memory.Gpus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.util.DeviceLocalNDArray;

/** Several threads, on one GPU and on several. A deadlock shows as a timeout. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ThreadsTest {
    private static final int THREADS = 4;
    private static final int ROUNDS = 100;
    private static final int LENGTH = 50;

    private final AffinityManager affinity = Nd4j.getAffinityManager();

    @Test
    void threadsUpdateTheirOwnRowsOfOneArrayFromBothSides() {
        INDArray table = Nd4j.create(DataType.DOUBLE, THREADS, LENGTH);
        inThreads(thread -> {
            affinity.unsafeSetDevice(thread % Gpus.count());
            INDArray row = table.getRow(thread);
            for (int round = 0; round < ROUNDS; round++) {
                row.addi(thread + 1);
                row.putScalar(0, row.getDouble(0) + 1);
            }
        });
        for (int thread = 0; thread < THREADS; thread++) {
            assertEquals(ROUNDS * (thread + 2), table.getDouble(thread, 0));
            assertEquals(ROUNDS * (thread + 1), table.getDouble(thread, LENGTH - 1));
        }
    }

    @Test
    void threadsTakeSharedInputsInEitherOrder() {
        List<INDArray> shared = List.of(counting(LENGTH), counting(LENGTH).muli(2));
        inThreads(thread -> {
            for (int round = 0; round < ROUNDS; round++) {
                assertEquals(3 * 7, shared.get(thread % 2).add(shared.get(1 - thread % 2)).getDouble(7));
            }
        });
    }

    @Test
    void anArrayFollowsTheThreadThatUsesIt() {
        assumeTrue(Gpus.count() > 1, "needs two GPUs");
        int home = affinity.getDeviceForCurrentThread();
        int other = (home + 1) % Gpus.count();
        INDArray x = counting(LENGTH).addi(1);
        assertEquals(home, affinity.getDeviceForArray(x));
        inThread(() -> {
            assertEquals(home, affinity.getDeviceForCurrentThread());
            affinity.unsafeSetDevice(other);
            assertEquals(other, affinity.getDeviceForThread(Thread.currentThread().getId()));
            assertBytes(LENGTH * Double.BYTES, 0, () -> x.muli(2).addi(1));
        }).join();
        assertEquals(other, affinity.getDeviceForArray(x));
        assertEquals(home, affinity.getDeviceForCurrentThread());
        assertEquals(16, x.subi(1).getDouble(7));
        assertEquals(home, affinity.getDeviceForArray(x));
    }

    @Test
    void eachGpuGetsAReplicaOfItsOwn() {
        assumeTrue(Gpus.count() > 1, "needs two GPUs");
        DeviceLocalNDArray replicas = new DeviceLocalNDArray(counting(LENGTH).addi(1));
        assertEquals(1, affinity.getDeviceForArray(replicas.get(1)));
        inThread(() -> {
            affinity.unsafeSetDevice(1);
            replicas.get().muli(10);
        }).join();
        assertEquals(8, replicas.get(0).getDouble(7));
        assertEquals(80, replicas.get(1).getDouble(7));
    }

    @Test
    void aGpuThatIsNotThereIsRefused() {
        assertThrows(IllegalArgumentException.class, () -> affinity.unsafeSetDevice(affinity.getNumberOfDevices()));
    }

    private static void inThreads(IntConsumer work) {
        List<CompletableFuture<Void>> running = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            int number = thread;
            running.add(inThread(() -> work.accept(number)));
        }
        running.forEach(CompletableFuture::join);
    }

    private static CompletableFuture<Void> inThread(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }
}
