package dev.nd4jrust.tests.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.profile.OpTable;
import dev.nd4jrust.profile.Profile;
import dev.nd4jrust.profile.Region;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Cudnn;
import org.nd4j.shade.jackson.databind.JsonNode;

/** The op table and the trace. */
final class ProfileTest {
    private final INDArray left = Nd4j.ones(DataType.FLOAT, 2, 3);
    private final INDArray right = Nd4j.ones(DataType.FLOAT, 3, 4);

    @TempDir
    private Path folder;

    @Test
    void theTableCountsCallsAndBytesForEachOpAndShape() {
        left.mmul(right);
        Profile profile = Profile.of(() -> {
            left.mmul(right);
            left.mmul(right);
            right.transpose().mmul(right);
        });
        left.mmul(right);

        String device = Gpus.IN_USE ? "cuda:0 " : "cpu ";
        assertEquals(
                Set.of(device + "FLOAT[2,3] FLOAT[3,4] -> FLOAT[2,4] 2 " + 2 * (6 + 12 + 8) * Float.BYTES,
                        device + "FLOAT[4,3] FLOAT[3,4] -> FLOAT[4,4] 1 " + (12 + 12 + 16) * Float.BYTES),
                products(profile.table()));
        assertEquals(Set.of(device + "(several shapes) 3 368"), products(profile.table().byOp()));
        assertTrue(profile.table().toString().contains("FLOAT[4,3] FLOAT[3,4] -> FLOAT[4,4]"));
    }

    @Test
    void profilesMayOverlap() {
        try (Profile outer = Profile.start()) {
            Profile inner = Profile.of(() -> left.mmul(right));
            left.mmul(right);
            assertEquals(List.of(2L, 1L), List.of(calls(outer, "matmul"), calls(inner, "matmul")));
        }
    }

    @Test
    void theOpsOfASameDiffGraphAreSeenEachTimeItRuns() {
        SameDiff graph = SameDiff.create();
        graph.mmul("product", graph.placeHolder("x", DataType.FLOAT, 2, 3), graph.var("w", right));
        Profile profile = Profile.of(() -> {
            for (int run = 0; run < 20; run++) {
                graph.outputSingle(Map.of("x", left), "product");
            }
        });
        assertEquals(20, calls(profile, "matmul"));
    }

    @Test
    void cudnnCallsHaveTheirOwnNames() {
        INDArray image = Nd4j.ones(DataType.FLOAT, 1, 2, 3, 4);
        try (Cudnn cudnn = new Cudnn()) {
            Profile profile = Profile.of(() -> cudnn.scale(2, image));
            assertEquals(1, calls(profile, "cudnnScaleTensor"));
        }
    }

    @Test
    void copiesToAndFromAGpuHaveRowsOfTheirOwn() {
        Profile profile = Profile.of(() -> Nd4j.createFromArray(new float[5000]).addi(1).toFloatVector());
        long copies = Gpus.IN_USE ? 1 : 0;
        assertEquals(List.of(copies, copies), List.of(calls(profile, "upload"), calls(profile, "download")));
    }

    @Test
    void theTraceNestsOpsInRegionsAndAgreesWithTheTable() throws IOException {
        Profile profile = Profile.of(() -> Region.run("outer", () -> {
            Region.run("inner", () -> left.mmul(right));
            left.maxNumber();
        }));
        Path trace = write(profile);

        JsonNode product = Traces.only(trace, "matmul");
        JsonNode inner = Traces.only(trace, "inner");
        assertTrue(Traces.isInside(product, inner) && Traces.isInside(inner, Traces.only(trace, "outer")));
        assertFalse(Traces.isInside(Traces.only(trace, "Max"), inner));
        long nanos = rows(profile.table(), "matmul").findAny().orElseThrow().time().toNanos();
        assertTrue(nanos > 0);
        assertEquals(nanos, Traces.nanos(product.get("dur")));
    }

    @Test
    void regionsThatAreLeftOpenEndWithTheirParentOrTheProfile() throws IOException {
        try (Profile profile = Profile.start()) {
            Region running = Region.open("running");
            Region parent = Region.open("parent");
            Region forgotten = Region.open("forgotten");
            parent.close();
            left.mmul(right);
            forgotten.close();
            Path trace = write(profile);
            running.close();

            JsonNode product = Traces.only(trace, "matmul");
            assertTrue(Traces.isInside(Traces.only(trace, "forgotten"), Traces.only(trace, "parent")));
            assertTrue(Traces.isInside(product, Traces.only(trace, "running")));
        }
    }

    @Test
    void threadsAndRegionsKeepTheirNamesWhateverTheyAre() throws IOException, InterruptedException {
        String name = "\"}]}\\\n\0</script>\u2028\u00e9\ud83d\ude00";
        Thread thread = new Thread(() -> Region.run(name, () -> left.mmul(right)), name);
        try (Profile profile = Profile.start()) {
            thread.start();
            thread.join();
            Region.run("half a pair \ud83d" + "x".repeat(1000), () -> {});
            Path trace = write(profile);

            JsonNode region = Traces.only(trace, name);
            assertTrue(Traces.isInside(Traces.only(trace, "matmul"), region));
            assertEquals(List.of(name), Traces.events(trace, "thread_name").stream()
                    .filter(event -> event.get("tid").equals(region.get("tid")))
                    .map(event -> event.at("/args/name").asText())
                    .collect(Collectors.toList()));
            String text = Files.readString(trace);
            assertTrue(text.contains("half a pair") && !text.contains("x".repeat(200)));
        }
    }

    @Test
    void theMemoryCounterFollowsAnArray() throws IOException {
        long bytes = 3_000_000;
        Path trace = write(Profile.of(() -> Nd4j.create(DataType.INT8, bytes).close()));

        List<JsonNode> counts = Traces.events(trace, "Host memory");
        Set<Long> steps = new HashSet<>();
        for (int index = 1; index < counts.size(); index++) {
            steps.add(counts.get(index).at("/args/bytes").asLong() - counts.get(index - 1).at("/args/bytes").asLong());
        }
        assertTrue(steps.containsAll(Set.of(bytes, -bytes)), steps::toString);
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Links need a privilege")
    void aReportReplacesTheFileBehindALinkButNoFolder() throws IOException {
        Profile profile = Profile.of(() -> left.mmul(right));
        Path file = Files.writeString(folder.resolve("old.txt"), "old");
        profile.table().write(Files.createSymbolicLink(folder.resolve("link"), file));
        assertTrue(Files.readString(file).contains("matmul"));

        IOException refusal = assertThrows(IOException.class, () -> profile.writeTrace(folder));
        assertEquals(folder + ": is not a regular file", refusal.getMessage());
    }

    private Path write(Profile profile) throws IOException {
        Path trace = folder.resolve("new").resolve("trace.json");
        profile.writeTrace(trace);
        return trace;
    }

    private static Stream<OpTable.Row> rows(OpTable table, String op) {
        return table.rows().stream().filter(row -> row.op().equals(op));
    }

    private static long calls(Profile profile, String op) {
        return rows(profile.table(), op).mapToLong(OpTable.Row::calls).sum();
    }

    private static Set<String> products(OpTable table) {
        return rows(table, "matmul")
                .map(row -> row.device() + " " + row.operands() + " " + row.calls() + " " + row.bytes())
                .collect(Collectors.toSet());
    }
}
