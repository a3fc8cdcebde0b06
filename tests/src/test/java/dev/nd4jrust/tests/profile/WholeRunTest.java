package dev.nd4jrust.tests.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.FindLeak;
import dev.nd4jrust.tests.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Whole programs: one that is profiled by the system property, and the example. */
final class WholeRunTest {
    private static final int STEPS = 1000;

    @TempDir
    private Path folder;

    /** The user's program, which knows nothing of the profiler. */
    static final class Program {
        private static final List<INDArray> KEPT = new ArrayList<>();

        private Program() {
        }

        public static void main(String[] args) throws IOException, InterruptedException {
            INDArray x = Nd4j.ones(DataType.FLOAT, 10, 10);
            for (int step = 0; step < STEPS; step++) {
                KEPT.add(x.mmul(x));
            }
            if (args.length > 0) {
                String self = "--pid=" + ProcessHandle.current().pid();
                System.exit(new ProcessBuilder("prlimit", self, "--fsize=" + args[0]).inheritIO().start().waitFor());
            }
        }
    }

    @Test
    void onePropertyGivesEveryReport() throws IOException {
        ChildJvm.with("-Dnd4j.rust.profile=" + folder).run(Program.class);

        assertEquals(Set.of("ops.txt", "trace.json", "leaks.txt", "leaks.svg", "allocations.svg"), files());
        String table = Files.readString(folder.resolve("ops.txt"));
        assertTrue(table.lines().anyMatch(line -> line.matches(".* 1,000 .* 1.2 MB .* matmul .*")), table);
        assertEquals(STEPS, Traces.events(folder.resolve("trace.json"), "matmul").size());
        String leaks = Files.readString(folder.resolve("leaks.txt"));
        assertTrue(leaks.contains("400.0 kB in 1,000 arrays at " + Program.class.getName() + ".main("), leaks);
        assertTrue(FlameGraphs.texts(folder.resolve("leaks.svg"), "title").toString().contains("(400,000 bytes"));
    }

    /** The program limits the size of its files, so that the trace fails halfway as on a full disk. */
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It needs prlimit")
    void aWriteThatFailsLeavesTheOldFileWhole() throws IOException {
        Path trace = Files.writeString(folder.resolve("trace.json"), "the old trace");
        ChildJvm.with("-Dnd4j.rust.profile=" + folder, "-Dnd4j.rust.profile.leaks=false").run(Program.class, "50000");

        assertEquals("the old trace", Files.readString(trace));
        assertEquals(Set.of("ops.txt", "trace.json"), files());
    }

    @Test
    void aFolderThatCannotBeMadeStopsTheProgramAtItsStart() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        String printed = ChildJvm.with("-Dnd4j.rust.profile=" + file).fail(Program.class);
        assertTrue(printed.contains("nd4j-rust cannot use nd4j.rust.profile=" + file + ": "), printed);
    }

    @Test
    void theExampleFindsItsLeak() throws IOException {
        String printed = ChildJvm.with().run(FindLeak.class, folder.toString());

        assertTrue(printed.contains("FLOAT[64,784] FLOAT[784,512] -> FLOAT[64,512]"), printed);
        assertTrue(printed.contains("6.6 MB in 50 arrays at dev.nd4jrust.examples.FindLeak.classify("), printed);
        assertEquals(50, Traces.events(folder.resolve("trace.json"), "request").size());
        assertTrue(FlameGraphs.texts(folder.resolve("leaks.svg"), "title").contains("all (6,553,600 bytes, 100%)"));
    }

    private Set<String> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).collect(Collectors.toSet());
        }
    }
}
