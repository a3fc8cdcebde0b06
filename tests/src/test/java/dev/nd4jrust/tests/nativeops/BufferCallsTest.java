package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueConstantDataBuffer;
import org.nd4j.nativeblas.OpaqueConstantShapeBuffer;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueTadPack;

/** Data buffers, array handles, strings, shape information and their caches. */
final class BufferCallsTest extends OnNativeOps {
    private static final long FLOAT_FLAG = 8192;

    private static FloatPointer primary(OpaqueDataBuffer buffer) {
        return new FloatPointer(OPS.dbPrimaryBuffer(buffer));
    }

    @Test
    void viewsShareMemoryThatGrowsAndOutlivesItsFirstHandle() {
        OpaqueDataBuffer whole = OPS.dbAllocateDataBuffer(4, FLOAT, true);
        OpaqueDataBuffer tail = OPS.dbCreateView(whole, 8, 8);
        assertEquals(12, OPS.lengthInBytes(OPS.dbCreateView(tail, 12)));
        assertEquals(3, OPS.dbUseCount(whole));
        primary(whole).put(1, 2, 3, 4);
        OPS.dbExpand(whole, 5);
        OPS.dbExpandBuffer(whole, 2000);
        assertEquals(2000, OPS.dbBufferLength(whole));
        OPS.deleteDataBuffer(whole);
        assertEquals(2, OPS.dbUseCount(tail));
        assertEquals(2, OPS.dbBufferLength(tail));
        assertEquals(List.of(3f, 4f, 0f), List.of(primary(tail).get(0), primary(tail).get(1), primary(tail).get(2)));
    }

    @Test
    void aBufferAdoptsTheCallersMemory() {
        INDArray own = counting(3);
        OpaqueDataBuffer buffer = OPS.allocateDataBuffer(1, FLOAT, false);
        OPS.dbSetPrimaryBuffer(buffer, memory(own), 3);
        OPS.dbSetSpecialBuffer(buffer, null, 0);
        OPS.copyBuffer(buffer, 2, buffer(Nd4j.createFromArray(7, 8, 9)), 1, 0);
        assertHolds(own, 8, 9, 3);
        assertFails("overruns", () -> OPS.copyBuffer(buffer, 2, buffer, 0, 2));
        assertFails("caller's device memory", () -> OPS.dbSetSpecialBuffer(buffer, memory(own), 3));
    }

    @Test
    void theSidesOfABufferAreKeptInStep() {
        OpaqueDataBuffer buffer = OPS.allocateDataBuffer(100, FLOAT, false);
        OpaqueNDArray array = OPS.createOpaqueNDArray(infoBuffer(counting(100)), buffer, null, 0);
        OPS.dbAllocatePrimaryBuffer(buffer);
        OPS.dbAllocateSpecialBuffer(buffer);
        OPS.dbSetDeviceId(buffer, 0);
        assertEquals(0, OPS.dbDeviceId(buffer));
        assertEquals(Gpus.IN_USE, OPS.dbSpecialBuffer(buffer) != null);
        assertEquals(OPS.dbSpecialBuffer(buffer), OPS.getOpaqueNDArraySpecialBuffer(array));
        for (Consumer<OpaqueDataBuffer> toHost : List.<Consumer<OpaqueDataBuffer>>of(OPS::dbSyncToPrimary,
                OPS::dbTickHostRead)) {
            OPS.execTransformSame(null, 2, array, null, array);
            assertEquals(Gpus.IN_USE ? 1 : 0, OPS.dbLocality(buffer));
            toHost.accept(buffer);
            assertEquals(0, OPS.dbLocality(buffer));
        }
        for (Consumer<OpaqueDataBuffer> toDevice : List.<Consumer<OpaqueDataBuffer>>of(OPS::dbSyncToSpecial,
                OPS::dbTickDeviceRead)) {
            OPS.dbTickHostWrite(buffer);
            assertEquals(Gpus.IN_USE ? -1 : 0, OPS.dbLocality(buffer));
            toDevice.accept(buffer);
            assertEquals(0, OPS.dbLocality(buffer));
        }
        OPS.memcpySync(Gpus.IN_USE ? OPS.dbSpecialBuffer(buffer) : primary(buffer), new FloatPointer(5f, 6f), 8, 1,
                null);
        OPS.dbTickDeviceWrite(buffer);
        assertEquals(List.of(6f, 1f), List.of(primary(buffer).get(1), primary(buffer).get(2)));
    }

    @Test
    void anArrayHandleDescribesItself() {
        INDArray whole = counting(8);
        INDArray model = counting(2, 3);
        OpaqueNDArray array = OPS.createOpaqueNDArray(infoBuffer(model), buffer(whole), null, 2);
        assertEquals(2, OPS.getOpaqueNDArrayOffset(array));
        assertEquals(6, OPS.getOpaqueNDArrayLength(array));
        assertEquals(8, OPS.getShapeInfoLength(array));
        assertArrayEquals(model.shapeInfoJava(), read(OPS.getOpaqueNDArrayShapeInfo(array), 8));
        assertEquals(memory(whole).address(), OPS.getOpaqueNDArrayBuffer(array).address());
        assertFalse(OPS.checkOpaqueNDArrayElementsNull(table(array, null), 1));
        assertTrue(OPS.checkOpaqueNDArrayElementsNull(table(array, null), 2));
        OPS.sort(null, array, true);
        assertHolds(whole, 1, 2, 8, 7, 6, 5, 4, 3);
        OPS.deleteNDArray(array);
        assertFails("has been deleted", () -> OPS.getOpaqueNDArrayLength(array));
    }

    @Test
    void aBufferIsPrinted() {
        String printed = Printed.by(() -> {
            OPS.printDeviceBuffer(buffer(floats(1.5f, 2)));
            OPS.printDeviceBuffer(buffer(Nd4j.createFromArray(1, 2, 3)), 1);
        });
        assertEquals(List.of("FLOAT [1.5, 2.0]", "INT [2, 3]"), printed.lines().collect(Collectors.toList()));
    }

    @Test
    void aStringKeepsItsBytes() {
        Pointer text = OPS.createUtf8String(null, "größe", 6);
        assertEquals(6, OPS.getUtf8StringLength(null, text));
        assertEquals("größ", new String(OPS.getUtf8StringBuffer(null, text).getStringBytes(), StandardCharsets.UTF_8));
        OPS.deleteUtf8String(null, text);
        assertFails("has 2 bytes, not 3", () -> OPS.createUtf8String(null, "ab", 3));
    }

    @Test
    void shapeInformationOutlivesItsHandle() {
        long[] expected = {2, 5, 7, 1, 5, FLOAT_FLAG, 1, 'f'};
        OpaqueConstantShapeBuffer shape = OPS.shapeBuffer(2, longs(5, 7), longs(1, 5), FLOAT, 'f', 1, false);
        Pointer words = OPS.getConstantShapeBufferPrimary(shape);
        assertEquals(Gpus.IN_USE, OPS.getConstantShapeBufferSpecial(shape) != null);
        OPS.deleteConstantShapeBuffer(shape);
        assertArrayEquals(expected, read(words, OPS.lengthForShapeBufferPointer(words)));
        assertEquals(words, OPS.getConstantShapeBufferPrimary(OPS.cacheAndStoreShapeBuffer(longs(expected))));
        OpaqueConstantShapeBuffer empty = OPS.shapeBufferEx(0, null, null, FLOAT, 'c', 1, 8);
        assertArrayEquals(Nd4j.empty(DataType.FLOAT)
                .shapeInfoJava(), read(OPS.getConstantShapeBufferPrimary(empty), 4));
    }

    @Test
    void shapeInformationIsWrittenToAnyKindOfMemory() {
        long[] layout = {2, 2, 3, 3, 1};
        long[] expected = counting(2, 3).shapeInfoJava();
        List<Consumer<long[]>> writers = List.of(
                target -> OPS.setShapeBuffer(layout, FLOAT, target),
                target -> OPS.setShapeBuffer(layout, FLOAT, target, 'c', 1, false),
                target -> OPS.setShapeBuffer(LongBuffer.wrap(layout), FLOAT, LongBuffer.wrap(target)),
                target -> OPS.setShapeBuffer(longs(layout).asBuffer(), FLOAT, LongBuffer.wrap(target), 'c', 1, false));
        for (Consumer<long[]> writer : writers) {
            long[] target = new long[8];
            writer.accept(target);
            assertArrayEquals(expected, target);
        }
        LongPointer target = new LongPointer(8);
        OPS.setShapeBuffer(longs(layout), FLOAT, target);
        assertArrayEquals(expected, read(target, 8));
        OPS.setShapeBuffer(longs(layout), FLOAT, target, 'f', 0, false);
        assertArrayEquals(new long[] {2, 2, 3, 3, 1, FLOAT_FLAG, 0, 'f'}, read(target, 8));
        OPS.setShapeBuffer(longs(layout), FLOAT, target, 'c', 1, false, true);
        assertEquals(FLOAT_FLAG | 1 << 25, target.get(5));
        assertFails("needs 64 bytes, but has 56", () -> OPS.setShapeBuffer(layout, FLOAT, new long[7]));
    }

    @Test
    void aTadPackListsTheTensors() {
        INDArray x = counting(2, 3, 4);
        for (OpaqueTadPack pack : List.of(OPS.tadOnlyShapeInfo(info(x), ints(2, 0), 2),
                OPS.tadOnlyShapeInfo(info(x), longs(0, -1), 2), OPS.tadOnlyShapeInfo(infoBuffer(x), longs(0, 2), 2))) {
            assertArrayEquals(new long[] {0, 4, 8}, read(OPS.getPrimaryOffsets(pack), (int) OPS.getNumberOfTads(pack)));
            long[] expected = {2, 2, 4, 12, 1, FLOAT_FLAG, 0, 'c'};
            assertArrayEquals(expected, read(OPS.getPrimaryShapeInfo(pack), OPS.getShapeInfoLength(pack)));
            if (Gpus.IN_USE) {
                LongPointer copy = new LongPointer(8);
                OPS.memcpySync(copy, OPS.getSpecialShapeInfo(pack), 64, 2, null);
                assertArrayEquals(expected, read(copy, 8));
            }
            assertEquals(Gpus.IN_USE, OPS.getSpecialOffsets(pack) != null);
            OPS.deleteTadPack(pack);
        }
        assertFails("no dimension 3", () -> OPS.tadOnlyShapeInfo(info(x), ints(3), 1));
    }

    @Test
    void constantsAreCast() {
        OpaqueConstantDataBuffer shorts = OPS.constantBufferDouble(DataType.INT16.toInt(), new DoublePointer(1.5, -2),
                2);
        assertEquals(2, OPS.getConstantDataBufferLength(shorts));
        assertEquals(2, OPS.getConstantDataBufferSizeOf(shorts));
        assertEquals(-2, new ShortPointer(OPS.getConstantDataBufferPrimary(shorts)).get(1));
        assertEquals(Gpus.IN_USE, OPS.getConstantDataBufferSpecial(shorts) != null);
        OPS.deleteConstantDataBuffer(shorts);
        assertEquals(9f, new FloatPointer(OPS.getConstantDataBufferPrimary(OPS.constantBufferLong(FLOAT, longs(8, 9),
                2))).get(1));
    }

    @Test
    void theCachesAreCountedAndCleared() {
        OPS.initializeShapeCache();
        OPS.initializeTadCache();
        OPS.clearShapeCache();
        OPS.clearTADCache();
        long others = OPS.getCachedMemory(0);
        INDArray x = counting(2, 3);
        OpaqueConstantShapeBuffer held = OPS.cacheAndStoreShapeBuffer(info(x));
        OPS.cacheAndStoreShapeBuffer(info(x));
        OPS.tadOnlyShapeInfo(info(x), ints(1), 1);
        assertEquals(List.of(1L, 64L, 1L, 64L),
                List.of(OPS.getShapeCachedEntries(), OPS.getShapeCachedBytes(), OPS.getTADCachedEntries(),
                OPS.getTADCachedBytes()));
        assertEquals(others + 128, OPS.getCachedMemory(0));
        assertEquals("1 entries, 64 bytes\n[2, 2, 3, 3, 1, 8192, 1, 99]\n", OPS.getShapeCacheString(10, -1));
        assertEquals("1 entries, 64 bytes\n", OPS.getTADCacheString(10, 0));

        OPS.setTADCacheShutdownInProgress(true);
        assertTrue(OPS.isTADCacheShutdownInProgress());
        OPS.clearTADCache();
        OPS.setTADCacheShutdownInProgress(false);
        OPS.checkAndCleanupCaches();
        assertEquals(1, OPS.getTADCachedEntries());

        OPS.tadOnlyShapeInfo(longs(2, 9 << 20, 1, 1, 1, FLOAT_FLAG, 1, 'c'), ints(1), 1);
        OPS.checkAndCleanupCaches();
        OPS.clearShapeCache();
        assertEquals(others, OPS.getCachedMemory(0));
        assertTrue(OPS.getTADPeakCachedEntries() >= 2 && OPS.getTADPeakCachedBytes() >= 72 << 20);
        assertTrue(OPS.getShapePeakCachedEntries() >= 1 && OPS.getShapePeakCachedBytes() >= 64);
        assertArrayEquals(x.shapeInfoJava(), read(OPS.getConstantShapeBufferPrimary(held), 8));
    }
}
