package dev.nd4jrust.tests.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** One thread ends an array while another is using it. The user finishes or throws, and no other array is touched. */
final class RaceTest {
    private static final int LENGTH = 1 << 16;
    private static final int ROUNDS = 12;
    private static final WorkspaceConfiguration ROOMY =
            WorkspaceConfiguration.builder().initialSize(2 * Float.BYTES * LENGTH).build();

    private final ExecutorService other = Executors.newSingleThreadExecutor();

    @AfterEach
    void cleanUp() {
        other.shutdown();
        Nd4j.getMemoryManager().setCurrentWorkspace(null);
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    /** Each leaves an array of ones as it is, and would show in, or be shown up by, an array of zeros. */
    static Stream<Named<Consumer<INDArray>>> uses() {
        float[] ones = ones().toFloatVector();
        return Stream.of(
                Named.of("an op that writes", x -> x.assign(1)),
                Named.of("an op that reads", x -> assertEquals(LENGTH, x.sumNumber().intValue())),
                Named.of("a bulk write", x -> x.data().setData(ones)),
                Named.of("an element write", x -> x.putScalar(LENGTH - 1, 1)),
                Named.of("an element read", x -> assertEquals(1, x.getDouble(LENGTH - 1))));
    }

    private static INDArray ones() {
        return Nd4j.ones(DataType.FLOAT, LENGTH);
    }

    /** Has the other thread use an array until it is refused, and meanwhile ends it and makes its successor. */
    private void race(INDArray array, Consumer<INDArray> use, String cause, Runnable end) throws Exception {
        CountDownLatch using = new CountDownLatch(1);
        Future<String> refusal = other.submit(() -> {
            try {
                while (true) {
                    use.accept(array);
                    using.countDown();
                }
            } catch (RuntimeException refused) {
                return refused.getMessage();
            } finally {
                using.countDown();
            }
        });
        using.await();
        end.run();
        INDArray successor = Nd4j.zeros(DataType.FLOAT, LENGTH);
        assertTrue(refusal.get().contains(cause), refusal.get());
        assertEquals(0, successor.maxNumber().doubleValue());
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anArrayIsClosed(Consumer<INDArray> use) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            INDArray array = ones();
            race(array, use, "close", array::close);
        }
    }

    @ParameterizedTest
    @MethodSource("uses")
    void aWorkspaceStartsItsNextCycle(Consumer<INDArray> use) throws Exception {
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getWorkspaceForCurrentThread(ROOMY, "raced");
        for (int round = 0; round < ROUNDS; round++) {
            workspace.notifyScopeEntered();
            race(ones(), use, "raced", () -> workspace.notifyScopeLeft().notifyScopeEntered());
            workspace.close();
        }
    }

    @ParameterizedTest
    @MethodSource("uses")
    void aWorkspaceIsDestroyed(Consumer<INDArray> use) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(ROOMY, "raced");
            race(ones(), use, "raced", () -> {
                Nd4j.getMemoryManager().setCurrentWorkspace(null);
                Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
                Nd4j.getMemoryManager().purgeCaches();
            });
        }
    }

    @Test
    void aSharedArrayThatIsClosedIsFreedThoughItIsStillReachable() throws Exception {
        long bytes = 64 << 20;
        INDArray array = Nd4j.createUninitialized(DataType.INT8, bytes);
        Nd4j.getAffinityManager().touch(array);
        array.putScalar(0, 1);
        assertEquals(1, other.submit(() -> array.getInt(0)).get());
        long before = Nd4j.getEnvironment().getDeviceCouner(0);
        array.close();
        for (int attempt = 0; attempt < 100 && Nd4j.getEnvironment().getDeviceCouner(0) > before - bytes; attempt++) {
            System.gc();
            Thread.sleep(20);
        }
        assertTrue(Nd4j.getEnvironment().getDeviceCouner(0) <= before - bytes && array.wasClosed());
    }
}
