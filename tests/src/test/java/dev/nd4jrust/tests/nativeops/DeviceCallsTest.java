package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.memory.Gpus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.factory.Environment;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Nd4jCpu;
import org.nd4j.nativeblas.OpaqueLaunchContext;

/** Settings, devices, raw memory, streams and events, on the CPU or on CUDA. */
final class DeviceCallsTest extends OnNativeOps {
    private static final int TO_DEVICE = 1;
    private static final int TO_HOST = 2;
    private static final int WITHIN_DEVICE = 3;

    private static byte[] download(Pointer device, int bytes) {
        BytePointer host = new BytePointer(bytes);
        assertEquals(1, OPS.memcpySync(host, device, bytes, TO_HOST, null));
        byte[] values = new byte[bytes];
        host.get(values);
        return values;
    }

    @Test
    void settingsReachTheEnvironment() {
        Environment environment = Nd4j.getEnvironment();
        int elements = Nd4jCpu.element_threshold();
        int tensors = Nd4jCpu.tad_threshold();
        try {
            OPS.setElementThreshold(11);
            OPS.setTADThreshold(12);
            OPS.enableDebugMode(true);
            OPS.enableVerboseMode(true);
            assertEquals(List.of(11, 12), List.of(environment.elementwiseThreshold(), environment.tadThreshold()));
            assertTrue(Nd4jCpu.debug() && Nd4jCpu.verbose() && environment.isDebugAndVerbose());
        } finally {
            Nd4jCpu.element_threshold(elements);
            Nd4jCpu.tad_threshold(tensors);
            Nd4jCpu.debug(false);
            Nd4jCpu.verbose(false);
        }
        assertEquals(List.of(elements, tensors),
                List.of(environment.elementwiseThreshold(), environment.tadThreshold()));
        assertFalse(environment.isDebug() || environment.isVerbose());
        assertFails("at least 1", () -> OPS.setOmpNumThreads(0));
    }

    @Test
    void callsWithNoMeaningHereChangeNothing() {
        int threads = OPS.ompGetMaxThreads();
        OPS.initializeDevicesAndFunctions();
        OPS.initializeFunctions(table(new Pointer[1]));
        OPS.setOmpMinThreads(64);
        OPS.setGridLimit(1);
        OPS.setVedaDeviceLibFolder("nowhere");
        OPS.enableP2P(true);
        OPS.checkP2P();
        assertFalse(OPS.isP2PAvailable() || OPS.isExperimentalEnabled());
        assertTrue(OPS.isBlasVersionMatches(0, 3, 19));
        assertEquals(threads, OPS.ompGetNumThreads());
        assertHolds(counting(2).mul(2), 2, 4);
    }

    @Test
    void theProcessorNeedsNothingThatItLacks() {
        assertTrue(OPS.isMinimalRequirementsMet() && OPS.isOptimalRequirementsMet());
        assertEquals(OPS.optimalLevel(), OPS.binaryLevel());
        assertEquals(Nd4j.getBackend().buildInfo(), OPS.buildInfo());
        if (!Gpus.IN_USE) {
            assertEquals(OPS.buildInfo().contains("AVX"), OPS.binaryLevel() > 1);
        }
    }

    @Test
    void devicesDescribeThemselves() {
        assertEquals(Gpus.count(), OPS.getAvailableDevices());
        assertEquals(1, OPS.setDevice(OPS.getDeviceId(OPS.pointerForAddress(0))));
        assertEquals(0, OPS.getDevice());
        assertFails("no device 99", () -> assertEquals(0, OPS.setDevice(99)));
        assertEquals(!Gpus.IN_USE, OPS.getDeviceName(0).equals("CPU"));
        assertEquals(Gpus.IN_USE, 10 * OPS.getDeviceMajor(0) + OPS.getDeviceMinor(0) >= 75);
        assertEquals(Gpus.IN_USE, OPS.getDeviceFreeMemory(0) > 0 && OPS.getDeviceFreeMemoryDefault() > 0);
        assertTrue(OPS.getDeviceFreeMemory(0) <= OPS.getDeviceTotalMemory(0));
    }

    @Test
    void copiesOnAStreamHaveArrivedAfterItsEvent() {
        Pointer stream = OPS.createStream();
        Pointer event = OPS.createEvent();
        Pointer first = OPS.mallocDevice(6, 0, 0);
        Pointer second = OPS.mallocDevice(6, 0, 0);
        assertEquals(1, OPS.memsetAsync(first, 200, 6, 0, stream));
        assertEquals(1, OPS.memcpyAsync(first, new BytePointer(new byte[] {1, 2, 3}), 3, TO_DEVICE, stream));
        assertEquals(1, OPS.memcpyAsync(second, first, 6, WITHIN_DEVICE, stream));
        assertEquals(1, OPS.registerEvent(event, stream));
        assertEquals(1, OPS.eventSynchronize(event));
        assertEquals(1, OPS.memsetSync(second, 9, 1, 0, null));
        assertEquals(1, OPS.streamSynchronize(stream));
        assertArrayEquals(new byte[] {9, 2, 3, (byte) 200, (byte) 200, (byte) 200}, download(second, 6));

        assertFails("needs 7 bytes, but has 6", () -> OPS.memsetSync(first, 0, 7, 0, null));
        assertFails("no direction 4", () -> OPS.memcpySync(first, second, 1, 4, null));
        assertFails("is of kind Event", () -> OPS.streamSynchronize(event));
        assertEquals(1, OPS.destroyEvent(event));
        assertFails("has been deleted", () -> assertEquals(0, OPS.eventSynchronize(event)));
        assertEquals(1, OPS.freeDevice(first, 0));
        assertEquals(1, OPS.freeDevice(second, 0));
        assertFails("has been freed", () -> OPS.freeDevice(first, 0));
    }

    @Test
    void aCopyReachesTheLastDevice() {
        int last = Math.max(OPS.getAvailableDevices() - 1, 0);
        Pointer here = OPS.mallocDevice(2, 0, 0);
        Pointer there = OPS.mallocDevice(2, last, 0);
        OPS.memsetSync(here, 5, 2, 0, null);
        OPS.memcpySync(there, here, 2, WITHIN_DEVICE, null);
        assertArrayEquals(new byte[] {5, 5}, download(there, 2));
    }

    @Test
    void theLaunchContextLendsItsStreamAndScratchMemory() {
        OpaqueLaunchContext context = OPS.defaultLaunchContext();
        assertEquals(context.address(), OPS.createContext().address());
        assertEquals(OPS.createStream(), OPS.lcExecutionStream(context));
        assertEquals(1, OPS.streamSynchronize(OPS.lcCopyStream(context)));
        List<Pointer> blocks = List.of(OPS.lcScalarPointer(context), OPS.lcReductionPointer(context),
                OPS.lcAllocationPointer(context));
        IntStream.range(0, 3).forEach(block -> OPS.memsetSync(blocks.get(block), block, 16, 0, null));
        IntStream.range(0, 3).forEach(block -> assertEquals(block, download(blocks.get(block), 16)[15]));
        assertNull(OPS.lcBlasHandle(context));
        assertNull(OPS.lcSolverHandle(context));

        OPS.memsetSync(OPS.getConstantSpace(), 0, 3, 0, null);
        assertEquals(1, OPS.memcpyConstantAsync(1, new BytePointer(new byte[] {7, 8}), 2, TO_DEVICE, null));
        assertArrayEquals(new byte[] {0, 7, 8}, download(OPS.getConstantSpace(), 3));
        assertFails("needs 2 bytes, but has 1",
                () -> OPS.memcpyConstantAsync((48 << 10) - 1, new BytePointer(2), 2, TO_DEVICE, null));
    }

    @Test
    void eachWayToDeleteFreesOnce() {
        List<Consumer<Pointer>> ways = List.of(OPS::deleteCharArray, OPS::deleteIntArray, OPS::deleteLongArray,
                OPS::deletePointerArray);
        for (Consumer<Pointer> delete : ways) {
            Pointer memory = OPS.mallocHost(8, 0);
            delete.accept(memory);
            assertFails("has been freed", () -> delete.accept(memory));
        }
        assertFails("Cannot allocate", () -> assertNull(OPS.mallocHost(1L << 50, 0)));
    }

    @Test
    void aMappedFileIsWrittenThrough(@TempDir Path folder) throws IOException {
        Path file = Files.write(folder.resolve("mapped"), new byte[] {1, 2, 3});
        LongPointer mapping = OPS.mmapFile(null, file.toString(), 3);
        new BytePointer(OPS.pointerForAddress(mapping.get(0))).put(1, (byte) 9);
        OPS.munmapFile(null, mapping, 3);
        assertArrayEquals(new byte[] {1, 9, 3}, Files.readAllBytes(file));
        assertFails("has been deleted", () -> OPS.munmapFile(null, mapping, 3));
        assertFails("which has 3", () -> OPS.mmapFile(null, file.toString(), 4));
    }
}
