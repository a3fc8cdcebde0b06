package dev.nd4jrust.tests.reliability;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.nd4jrust.tests.ChildJvm;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The JVM ends cleanly and silently while ops are running. */
final class ExitTest {
    @ParameterizedTest
    @ValueSource(strings = {"return", "exit"})
    void runningOpsDoNotHoldTheJvm(String way) {
        assertEquals("", ChildJvm.with("-Xmx128m").run(Program.class, way));
    }

    /** Starts threads that never stop, and then returns or calls {@code System.exit}. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) throws InterruptedException {
            boolean returns = args[0].equals("return");
            INDArray matrix = Nd4j.ones(DataType.FLOAT, 200, 200);
            // One element, seen 2^44 times: the sum is a single op of hours, and the test hangs if the exit waits.
            INDArray vast = Nd4j.create(matrix.data(), new long[] {1 << 22, 1 << 22}, new long[] {0, 0}, 0, 'c');
            List<Runnable> loops = List.of(
                    vast::norm1Number, () -> matrix.mmul(matrix), () -> Nd4j.zeros(DataType.FLOAT, 1 << 20));
            CountDownLatch started = new CountDownLatch(loops.size());
            for (Runnable loop : loops) {
                Thread thread = new Thread(() -> {
                    started.countDown();
                    while (true) {
                        loop.run();
                    }
                });
                thread.setDaemon(returns);
                thread.setUncaughtExceptionHandler((failed, cause) -> System.out.println(cause));
                thread.start();
            }
            started.await();
            Thread.sleep(300);
            if (!returns) {
                System.exit(0);
            }
        }
    }
}
