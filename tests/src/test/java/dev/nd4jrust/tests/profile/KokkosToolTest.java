package dev.nd4jrust.tests.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.profile.Region;
import dev.nd4jrust.tests.ChildJvm;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.transforms.custom.CumSum;
import org.nd4j.linalg.factory.Nd4j;

/** Runs a program under {@code strict_tool.c}, which prints each event and aborts the JVM on one out of place. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The tool is built with cc")
final class KokkosToolTest {
    private static final int ROUNDS = 200;
    private static final Map<String, String> OP_OF_THREAD = Map.of("adder", "add", "multiplier", "multiply");
    private static final String DEVICE = Gpus.IN_USE ? " on 2:0" : " on 6:0";
    private static final String SPACE = Gpus.IN_USE ? "Cuda" : "Host";

    private static List<String> events;

    /** The user's program. */
    static final class Program {
        private Program() {
        }

        public static void main(String[] args) throws InterruptedException {
            INDArray x = Nd4j.createFromArray(new float[3001]);
            Region.run("outer", () -> Region.run("inner", () -> {
                run("add", x, x);
                run("reduce_sum", x);
                x.maxNumber();
                Nd4j.exec(new CumSum(x, false, false, 0));
            }));
            Region.run("copy", () -> Nd4j.create(DataType.DOUBLE, 3001).assign(x).close());
            Region.run("", () -> Region.run("one\npop\0\"", () -> {}));
            try {
                INDArray wrongOutput = Nd4j.create(7);
                Nd4j.exec(DynamicCustomOp.builder("subtract").addInputs(x, x).addOutputs(wrongOutput).build());
            } catch (RuntimeException expected) {
                Region.run("refused", () -> {});
            }
            runThreads();
            exitWhileBusy();
        }

        private static void run(String op, INDArray... inputs) {
            Nd4j.exec(DynamicCustomOp.builder(op).addInputs(inputs).build());
        }

        private static void runThreads() throws InterruptedException {
            List<Thread> threads = new ArrayList<>();
            OP_OF_THREAD.forEach((name, op) -> threads.add(new Thread(() -> Region.run(name, () -> {
                for (int round = 0; round < ROUNDS; round++) {
                    INDArray y = Nd4j.createFromArray(new float[2000]);
                    run(op, y, y);
                    y.close();
                    Thread.yield();
                }
            }))));
            threads.forEach(Thread::start);
            System.gc();
            for (Thread thread : threads) {
                thread.join();
            }
        }

        private static void exitWhileBusy() throws InterruptedException {
            CountDownLatch busy = new CountDownLatch(1);
            new Thread(() -> {
                Region.open("never closed");
                while (true) {
                    Nd4j.createFromArray(new float[2000]).negi().close();
                    busy.countDown();
                }
            }).start();
            busy.await();
            System.exit(0);
        }
    }

    @BeforeAll
    static void runProgram(@TempDir Path folder) throws IOException, InterruptedException {
        Path source = folder.resolve("strict_tool.c");
        Path tool = folder.resolve(System.mapLibraryName("strict_tool"));
        try (InputStream text = KokkosToolTest.class.getResourceAsStream("strict_tool.c")) {
            Files.copy(text, source);
        }
        ProcessBuilder cc = new ProcessBuilder("cc", "-shared", "-fPIC", "-o", tool.toString(), source.toString());
        assertEquals(0, cc.inheritIO().start().waitFor());

        events = ChildJvm.with("-D" + Gpus.PROPERTY + "=" + (Gpus.IN_USE ? "cuda" : "cpu"))
                .setting("KOKKOS_TOOLS_LIBS", tool + ";only-the-first-is-loaded.so")
                .setting("KOKKOS_TOOLS_ARGS", " --one  two ")
                .run(Program.class).lines().collect(Collectors.toList());
    }

    @Test
    void theToolGetsItsArgumentsFirstAndIsFinalizedLast() {
        assertEquals(List.of("argument --one", "argument two"), events.subList(0, 2));
        assertEquals(List.of("pop", "finalize"), events.subList(events.size() - 2, events.size()));
    }

    @Test
    void kernelsHaveTheirOpsNamesAndKindsInsideTheirRegions() {
        List<String> expected = List.of("push outer", "push inner", "for add" + DEVICE, "reduce reduce_sum" + DEVICE,
                "reduce Max" + DEVICE, "scan cumsum" + DEVICE, "pop", "pop");
        assertHasRun(expected, matching("(push|for|reduce|scan) (?!rust).*|pop"));
    }

    @Test
    void aCopyAndItsTargetsMemoryAreSeen() {
        int bytes = 3001 * Double.BYTES;
        List<String> expected = List.of("allocate " + SPACE + " " + bytes + " ND4J arrays",
                "copy " + bytes + " from " + SPACE + " to " + SPACE,
                "deallocate " + SPACE + " " + bytes + " ND4J arrays");
        assertHasRun(expected, matching(".* " + SPACE + " " + bytes + " .*|copy " + bytes + " .*"));
        assertEquals(Gpus.IN_USE, events.contains("copy " + 3001 * Float.BYTES + " from Host to Cuda"));
    }

    @Test
    void namesAreNeverEmptyAndStayOnOneLine() {
        assertHasRun(List.of("push (unnamed)", "push one\uFFFDpop\uFFFD\uFFFD", "pop", "pop"), matching("push.*|pop"));
    }

    @Test
    void aKernelThatFailsIsEnded() {
        assertHasRun(List.of("for subtract" + DEVICE, "push refused"), matching("(push|for) .*"));
    }

    @Test
    void eachKernelLiesInItsOwnThreadsRegion() {
        Deque<String> regions = new ArrayDeque<>();
        List<String> seen = new ArrayList<>();
        for (String event : matching("push .*|pop|for (add|multiply) .*")) {
            if (event.startsWith("push ")) {
                regions.push(event.substring("push ".length()));
            } else if (event.equals("pop")) {
                regions.pop();
            } else {
                seen.add(event + " in " + regions);
            }
        }
        OP_OF_THREAD.forEach((name, op) ->
                assertEquals(ROUNDS, Collections.frequency(seen, "for " + op + DEVICE + " in [" + name + "]"), name));
    }

    @Test
    void aToolThatIsMissingStopsTheProgramWithTheReason() {
        String printed = ChildJvm.with().setting("KOKKOS_PROFILE_LIBRARY", "/no/such/tool.so").fail(Program.class);
        assertTrue(printed.contains("nd4j-rust cannot use KOKKOS_PROFILE_LIBRARY=/no/such/tool.so: "), printed);
        assertTrue(printed.toLowerCase().contains("no such file"), printed);
    }

    private static List<String> matching(String pattern) {
        return events.stream().filter(event -> event.matches(pattern)).collect(Collectors.toList());
    }

    private static void assertHasRun(List<String> run, List<String> all) {
        assertTrue(Collections.indexOfSubList(all, run) >= 0, () -> run + " is not in " + all);
    }
}
