package dev.nd4jrust.tests.profile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.profile.Allocations;
import dev.nd4jrust.profile.Snapshot;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Snapshots, leak reports and flame graphs. */
final class AllocationsTest {
    private final List<Object> kept = new ArrayList<>();
    private Allocations allocations;

    @TempDir
    private Path folder;

    /** The tests rename it. */
    public static final class Maker implements Supplier<INDArray> {
        /** For reflection. */
        public Maker() {
        }

        @Override
        public INDArray get() {
            return Nd4j.create(DataType.INT8, 700);
        }
    }

    @BeforeEach
    void track() {
        Nd4j.create(1);
        allocations = Allocations.track();
    }

    @AfterEach
    void stop() {
        allocations.close();
    }

    @Test
    void eachLiveArrayIsPutDownToTheLineThatMadeIt() {
        int small = keep(Nd4j.create(DataType.FLOAT, 10));
        int large = 0;
        for (int copy = 0; copy < 3; copy++) {
            large = keep(Nd4j.ones(DataType.DOUBLE, 100, 100).add(1).mul(2));
        }
        int viewed = keep(Nd4j.create(DataType.FLOAT, 50, 50).getRow(0));

        Snapshot snapshot = allocations.snapshot();
        assertEquals(List.of(large + ": 3, 240000", viewed + ": 1, 10000", small + ": 1, 40"), summary(snapshot));
        assertEquals(List.of(5L, 250_040L), List.of(snapshot.count(), snapshot.bytes()));
        String line = getClass().getName() + ".eachLiveArrayIsPutDownToTheLineThatMadeIt(AllocationsTest.java:" + large;
        assertTrue(snapshot.toString().contains("240.0 kB in 3 arrays at " + line + ")"), snapshot::toString);
    }

    @Test
    void whatIsDroppedOrClosedWasMadeButIsNotAlive() {
        for (long length : new long[] {10, 100_000}) {
            Nd4j.create(DataType.INT8, length).shapeInfoDataBuffer();
            INDArray closed = Nd4j.create(DataType.INT8, length);
            keep(closed);
            closed.close();
        }
        assertEquals(List.of(), summary(allocations.snapshot()));
        assertEquals(200_020, allocations.everMade().bytes());
    }

    @Test
    void nothingIsTrackedAfterClosing() {
        allocations.close();
        keep(Nd4j.create(10));
        assertEquals(0, allocations.everMade().count());
    }

    @Test
    void aDifferenceShowsWhatGrewAndWhatShrank() throws IOException {
        int shrinking = keep(Nd4j.create(DataType.INT8, 300));
        keep(Nd4j.create(DataType.INT8, 400));
        Snapshot before = allocations.snapshot();
        kept.remove(0);
        int growing = keep(Nd4j.create(DataType.INT8, 5000));

        Snapshot change = allocations.snapshot().since(before);
        assertEquals(List.of(growing + ": 1, 5000", shrinking + ": -1, -300"), summary(change));
        String box = "AllocationsTest.aDifferenceShowsWhatGrewAndWhatShrank:" + growing + " (5,000 bytes, 100.00%)";
        assertTrue(FlameGraphs.texts(draw(change), "title").contains(box));
    }

    @Test
    void aWorkspaceCountsInPlaceOfItsArrays() {
        WorkspaceConfiguration size =
                WorkspaceConfiguration.builder().initialSize(1 << 20).overallocationLimit(0).build();
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(size, "tracked");
        try (workspace) {
            keep(Nd4j.create(100));
        }
        Snapshot snapshot = allocations.snapshot();
        assertEquals(List.of(1L, workspace.getCurrentSize()), List.of(snapshot.count(), snapshot.bytes()));

        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        assertEquals(0, allocations.snapshot().count());
    }

    @Test
    void stacksPastTheLimitKeepTheirLineAndNoByteIsLost() {
        int line = branch(13);
        Snapshot made = allocations.everMade();
        assertEquals(List.of(line + ": 8192, 8192"), summary(made));
        assertTrue(made.folded().lines().count() < 5000);
    }

    /** Makes a byte under each of 2^depth stacks. */
    private int branch(int depth) {
        if (depth == 0) {
            return keep(Nd4j.create(DataType.INT8, 1));
        }
        branch(depth - 1);
        return branch(depth - 1);
    }

    @Test
    void anEmptySnapshotHasAPictureToo() throws IOException {
        assertEquals(List.of("0 bytes: there is nothing to draw"),
                FlameGraphs.texts(draw(allocations.snapshot()), "text"));
    }

    @Test
    void classAndFileNamesStayText() throws IOException, ReflectiveOperationException {
        String name = "# <script>&\"'\n\u001b\u202e\uffff 9";
        keep(renamedMaker(name, "];x 5\n</title>").get());
        Snapshot snapshot = allocations.snapshot();

        String shown = " <script>&\"'\\u000a\\u001b\\u202e\\uffff 9.get";
        assertTrue(snapshot.toString().contains("#" + shown + "(];x 5\\u000a</title>:"), snapshot::toString);
        assertEquals(1, snapshot.folded().lines().count());
        Path svg = draw(snapshot);
        assertTrue(FlameGraphs.texts(svg, "title").stream()
                .anyMatch(title -> title.startsWith("\\u0023" + shown) && title.endsWith("(700 bytes, 100.00%)")));
        assertFalse(FlameGraphs.texts(svg, "script").toString().contains(".get:"));
    }

    /** The JVM allows names that javac does not, and other languages use them. */
    private static Supplier<?> renamedMaker(String name, String file) throws IOException, ReflectiveOperationException {
        String code;
        try (InputStream compiled = Maker.class.getResourceAsStream("AllocationsTest$Maker.class")) {
            code = new String(compiled.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
        byte[] renamed = code.replace(constant(Maker.class.getName().replace('.', '/')), constant(name))
                .replace(constant("AllocationsTest.java"), constant(file))
                .getBytes(StandardCharsets.ISO_8859_1);
        ClassLoader loader = new ClassLoader(Maker.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String wanted) {
                return defineClass(wanted, renamed, 0, renamed.length);
            }
        };
        return (Supplier<?>) loader.loadClass(name).getConstructor().newInstance();
    }

    /** Text as a class file holds it, a character for each byte. */
    private static String constant(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new DataOutputStream(bytes).writeUTF(text);
        return bytes.toString(StandardCharsets.ISO_8859_1);
    }

    /** Keeps something alive, and returns the number of the caller's line. */
    private int keep(Object array) {
        kept.add(array);
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    private Path draw(Snapshot snapshot) throws IOException {
        Path svg = folder.resolve("leaks.svg");
        snapshot.writeFlameGraph(svg);
        return svg;
    }

    private static List<String> summary(Snapshot snapshot) {
        return snapshot.lines().stream()
                .map(line -> line.location().getLineNumber() + ": " + line.count() + ", " + line.bytes())
                .collect(Collectors.toList());
    }
}
