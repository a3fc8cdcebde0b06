package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.tests.profile.FlameGraphs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueConstantShapeBuffer;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueTadPack;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Lifecycle tracking and its reports. The trackers belong to the process, so each test looks at its own lines. */
final class LifecycleTest extends OnNativeOps {
    private static final String AT = " at " + LifecycleTest.class.getName() + ".";

    @TempDir
    private Path folder;

    @AfterEach
    void stopTracking() {
        OPS.disableNDArrayTracking();
        OPS.disableDataBufferTracking();
        OPS.disableTADCacheTracking();
        OPS.disableShapeCacheTracking();
        OPS.disableOpContextTracking();
        OPS.disableDeallocatorServiceTracking();
        OPS.clearLifecycleOpContext();
    }

    @Test
    void buffersAreCountedUntilTheyAreDeleted() throws IOException {
        OPS.enableDataBufferTracking();
        String before = OPS.getDataBufferLifecycleStats();
        OpaqueDataBuffer kept = OPS.allocateDataBuffer(250, FLOAT, false);
        OpaqueDataBuffer view = OPS.dbCreateView(kept, 400, 0);
        OpaqueDataBuffer deleted = OPS.allocateDataBuffer(777, FLOAT, false);
        OPS.deleteDataBuffer(deleted);
        assertFails("has been deleted", () -> OPS.deleteDataBuffer(deleted));

        assertEquals(List.of(3L, 1L, 2L, 1000L, 1L), changes(before, OPS.getDataBufferLifecycleStats(),
                "/primary/total_allocations", "/primary/total_deallocations", "/primary/current_live",
                "/primary/current_bytes", "/double_frees"));
        String leak = "1.0 kB in 1 data buffer" + AT + "buffersAreCounted";
        assertHas(leak, written(OPS::generateLifecycleLeakReport));
        assertHas(leak, Printed.by(OPS::triggerLeakCheck));
        assertHas(leak, Printed.by(() -> OPS.generateComprehensiveLeakAnalysis(folder.resolve("new").toString())));
        assertHas(leak, Files.readString(folder.resolve("new").resolve("comprehensive_leak_report.txt")));
        assertHas("LifecycleTest.buffersAreCounted", Printed.by(() -> OPS.dbPrintAllocationTrace(kept)));
        assertHas("(1,000 bytes", boxes(file -> OPS.generateDataBufferAllocationFlamegraph(file, 0)));
        String gone = boxes(file -> OPS.generateDataBufferDeallocationFlamegraph(file, 0));
        assertHas("(3,108 bytes", gone);
        assertFalse(gone.contains("(1,000 bytes"), gone);

        OPS.disableDataBufferTracking();
        OPS.deleteDataBuffer(view);
        OPS.deleteDataBuffer(kept);
        assertFalse(written(OPS::generateLifecycleLeakReport).contains(leak));
    }

    @Test
    void blocksOnAGpuAreTheSpecialSide() throws IOException {
        INDArray x = Nd4j.create(DataType.FLOAT, 54_321);
        OPS.enableDataBufferTracking();
        keep(x).negi();
        String drawn = boxes(file -> OPS.generateDataBufferAllocationFlamegraph(file, 1));
        assertEquals(Gpus.IN_USE, drawn.contains("(217,284 bytes"), drawn);
        assertFails("bufferType must be 0", () -> OPS.generateDataBufferAllocationFlamegraph("unwritten.svg", 2));
    }

    @Test
    void snapshotsOfArraysDifferByWhatWasMadeUnderItsLabel() throws IOException {
        OPS.enableNDArrayTracking();
        long before = OPS.captureNDArrayLeakSnapshot();
        String statistics = OPS.getNDArrayLifecycleStats();
        OPS.setLifecycleOpContext("<b>;\n 7");
        keep(Nd4j.create(DataType.INT8, 4321));
        OPS.setAllocationContext("other");
        assertEquals("other", OPS.getLifecycleOpContext());
        Nd4j.create(DataType.INT8, 8765).close();
        OPS.clearAllocationContext();
        assertEquals("", OPS.getLifecycleOpContext());
        assertEquals(List.of(2L, 1L, 4321L), changes(statistics, OPS.getNDArrayLifecycleStats(),
                "/total_allocations", "/total_deallocations", "/current_bytes"));
        long after = OPS.captureNDArrayLeakSnapshot();

        String difference = written(file -> OPS.generateNDArraySnapshotDiff(before, after, file));
        assertTrue(difference.startsWith("4.3 kB in 1 array, from 1 line"), difference);
        assertHas(") for <b>;\\u000a 7", difference);
        assertHas("op(<b>\\u003b\\u000a 7) (4,321 bytes", boxes(OPS::generateNDArrayAllocationFlamegraph));
        assertHas("op(other) (8,765 bytes", boxes(OPS::generateNDArrayDeallocationFlamegraph));
        String young = written(file -> OPS.generateNDArrayTemporalLeakReport(file, 2, 1e6));
        assertHas("4.3 kB in 1 array" + AT, young.substring(0, young.indexOf("== Made 1000000")));
        String old = written(file -> OPS.generateNDArrayTemporalLeakReport(file, 2, 1e-6));
        assertHas("4.3 kB in 1 array" + AT, old.substring(old.indexOf("== Older")));

        OPS.clearNDArraySnapshots();
        assertFails("there is no snapshot " + after, () -> OPS.generateNDArraySnapshotDiff(before, after, "unwritten"));
    }

    @Test
    void cachedShapesAndPacksKnowWhoFirstAskedForThem() throws IOException {
        INDArray x = counting(7, 11, 13);
        OPS.clearTADCache();
        OPS.enableTADCacheTracking();
        OPS.enableShapeCacheTracking();
        long before = OPS.captureTADCacheLeakSnapshot();
        OpaqueTadPack pack = OPS.tadOnlyShapeInfo(info(x), ints(1), 1);
        OpaqueConstantShapeBuffer shape = OPS.cacheAndStoreShapeBuffer(info(x));
        long after = OPS.captureTADCacheLeakSnapshot();

        assertHas("LifecycleTest.cachedShapes", OPS.getTadPackStackTrace(pack));
        assertHas("LifecycleTest.cachedShapes", OPS.getConstantShapeBufferStackTrace(shape));
        String line = (7 * 13 + 6) * Long.BYTES + " B in 1 TAD pack" + AT + "cachedShapes";
        assertHas(line, written(file -> OPS.generateTADCacheSnapshotDiff(before, after, file)));
        assertHas(line, written(file -> OPS.generateTADCacheTemporalLeakReport(file, 10, 30)));
        OPS.clearTADCache();
        assertEquals("", OPS.getTadPackStackTrace(pack));
        OPS.clearTADCacheSnapshots();
        assertFails("there is no snapshot", () -> OPS.generateTADCacheSnapshotDiff(before, after, "unwritten"));
    }

    @Test
    void aCallerCanRecordWhatWasMadeBeforeTracking() throws IOException {
        OpaqueNDArray array = handle(counting(2));
        OpaqueDataBuffer buffer = buffer(counting(2));
        OpaqueContext context = OPS.createGraphContext(1);
        OPS.enableNDArrayTracking();
        OPS.enableDataBufferTracking();
        OPS.enableOpContextTracking();
        OPS.recordJavaNDArrayAllocation(array, 111, FLOAT, false);
        OPS.recordJavaNDArrayAllocation(array, 999, FLOAT, false);
        OPS.updateAllocationJavaStackTrace(array, "Title\n\tat java.base/java.lang.Thread.get(Native Method)"
                + "\n\tat app//com.shop.Cart.add(Cart.java:12)\n\tat com.shop.Main.main(Main.java:3)");
        OPS.recordJavaDataBufferAllocation(buffer, 222, FLOAT, false);
        OPS.recordJavaOpContextAllocation(context, 1, 0, 0, 0, 0, false, true);

        List<String> leaks = List.of("111 B in 1 array at com.shop.Cart.add(Cart.java:12)",
                "222 B in 1 data buffer" + AT + "aCaller", "0 B in 1 op context" + AT + "aCaller");
        String report = written(OPS::generateLifecycleLeakReport);
        leaks.forEach(leak -> assertHas(leak, report));
        OPS.recordJavaNDArrayDeallocation(array);
        OPS.recordJavaDataBufferDeallocation(buffer);
        OPS.recordJavaOpContextDeallocation(context);
        assertFalse(leaks.stream().anyMatch(written(OPS::generateLifecycleLeakReport)::contains));
    }

    @Test
    void theDeallocatorServicesCountsAreKeptWhileEnabled() throws IOException {
        OPS.enableDeallocatorServiceTracking();
        assertTrue(OPS.isDeallocatorServiceTrackingEnabled());
        OPS.recordDeallocatorServiceSnapshot(10, 4, 1000, 300, 8, 900);
        assertHas("holds 700 bytes in 6 objects, and held at most 900 in 8", written(OPS::generateLifecycleLeakReport));
        OPS.disableDeallocatorServiceTracking();
        OPS.recordDeallocatorServiceSnapshot(1, 1, 1, 1, 1, 1);
        assertEquals(List.of(6L, 700L),
                List.of(OPS.getDeallocatorServiceLiveCount(), OPS.getDeallocatorServiceBytesInUse()));
    }

    @Test
    void badArgumentsAreErrors() {
        assertFails("generateLifecycleLeakReport: the path is null", () -> OPS.generateLifecycleLeakReport(null));
        assertFails("is not a regular file", () -> OPS.generateNDArrayAllocationFlamegraph(folder.toString()));
        assertFails("are 0 and 1.0", () -> OPS.generateNDArrayTemporalLeakReport("unwritten", 0, 1));
        assertFails("are 1 and NaN", () -> OPS.generateNDArrayTemporalLeakReport("unwritten", 1, Double.NaN));
        assertFails("the pointer is null", () -> OPS.recordJavaNDArrayDeallocation(null));
        assertFails("but is -1", () -> OPS.recordJavaNDArrayAllocation(handle(floats(1)), -1, FLOAT, false));
        assertFails("has no line", () -> OPS.updateAllocationJavaStackTrace(handle(floats(1)), "nonsense"));
        assertFails("is null", () -> OPS.dbPrintAllocationTrace(null));
    }

    private static void assertHas(String expected, String text) {
        assertTrue(text.contains(expected), () -> expected + " is not in:\n" + text);
    }

    private Path write(Consumer<String> call) {
        Path file = folder.resolve("report");
        call.accept(file.toString());
        assertEquals("", OPS.lastErrorMessage());
        return file;
    }

    private String written(Consumer<String> call) throws IOException {
        return Files.readString(write(call));
    }

    private String boxes(Consumer<String> call) throws IOException {
        return String.join("\n", FlameGraphs.texts(write(call), "title"));
    }

    private static List<Long> changes(String before, String after, String... fields) throws IOException {
        JsonNode earlier = new ObjectMapper().readTree(before);
        JsonNode later = new ObjectMapper().readTree(after);
        return Stream.of(fields)
                .map(field -> later.at(field).asLong() - earlier.at(field).asLong())
                .collect(Collectors.toList());
    }
}
