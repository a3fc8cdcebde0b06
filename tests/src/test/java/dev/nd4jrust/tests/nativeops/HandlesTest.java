package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.concurrent.CompletableFuture;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.OpaqueContext;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;
import org.nd4j.nativeblas.OpaqueRandomGenerator;

/** Bad handles, and shapes that overrun memory, are errors. */
final class HandlesTest extends OnNativeOps {
    @Test
    void aDeletedHandleStaysDead() {
        OpaqueDataBuffer deleted = OPS.allocateDataBuffer(4, FLOAT, false);
        OPS.deleteDataBuffer(deleted);
        OpaqueDataBuffer newer = OPS.allocateDataBuffer(4, FLOAT, false);
        assertNotEquals(deleted.address(), newer.address());
        assertFails("has been deleted", () -> assertNull(OPS.dbPrimaryBuffer(deleted)));
        assertFails("has been deleted", () -> OPS.deleteDataBuffer(deleted));
    }

    @Test
    void aForeignOrNullHandleIsRefused() {
        assertFails("did not come from this library", () -> OPS.dbClose(new OpaqueDataBuffer(new BytePointer(64))));
        assertFails("is null", () -> OPS.getNumberOfTads(null));
        OPS.deleteTadPack(null);
    }

    @Test
    void aHandleOfAnotherKindIsRefusedAndSurvives() {
        OpaqueContext context = OPS.createGraphContext(1);
        assertFails("is of kind Context", () -> OPS.deleteDataBuffer(new OpaqueDataBuffer(context)));
        assertFails("is a handle", () -> OPS.sort(null, context, info(counting(3)), null, null, false));
        assertEquals(0, OPS.contextNumInputs(context));
    }

    @Test
    void whatAContextLendsEndsWithIt() {
        OpaqueContext context = OPS.createGraphContext(1);
        OpaqueRandomGenerator generator = OPS.getGraphContextRandomGenerator(context);
        assertFails("cannot be deleted", () -> OPS.deleteRandomGenerator(generator));
        OPS.deleteGraphContext(context);
        assertFails("has been deleted", () -> OPS.getRandomGeneratorNextInt(generator));
    }

    @Test
    void aShapeMayNotOverrunItsBuffer() {
        OpaqueDataBuffer six = OPS.allocateDataBuffer(6, FLOAT, false);
        LongPointer seven = info(counting(7));
        assertFails("overruns its buffer of 6",
                () -> OPS.execTransformSame(null, 0, six, seven, null, six, seven, null, null));
        OpaqueDataBuffer tail = OPS.dbCreateView(six, 16, 8);
        assertFails("at offset 2 overruns", () -> OPS.createOpaqueNDArray(infoBuffer(counting(5)), tail, null, 0));
        assertFails("overruns", () -> OPS.createOpaqueNDArray(infoBuffer(Nd4j.create(DataType.DOUBLE, 4)), six, null,
                0));
        assertFails("overruns", () -> OPS.createOpaqueNDArray(infoBuffer(counting(2)), six, null, -1));
        assertFails("does not fit", () -> OPS.dbCreateView(six, 4, 28));
    }

    @Test
    void aRawPointerIntoOurMemoryIsCheckedToo() {
        LongPointer seven = info(counting(7));
        Pointer primary = OPS.dbPrimaryBuffer(OPS.allocateDataBuffer(6, FLOAT, false));
        assertFails("needs 28 bytes, but has 24", () -> OPS.sort(null, primary, seven, null, null, false));
        Pointer block = OPS.mallocHost(32, 0);
        OPS.tryPointer(null, block, 32);
        assertFails("has 24", () -> OPS.tryPointer(null, OPS.pointerForAddress(block.address() + 8), 25));
        assertFails("needs 36 bytes", () -> OPS.dbCreateExternalDataBuffer(9, FLOAT, block, null));
        assertFails("no memory that this library left to its caller", () -> OPS.freeHost(primary));
    }

    @Test
    void freedMemoryIsNotUsed() {
        LongPointer four = info(counting(4));
        Pointer block = OPS.mallocHost(16, 0);
        OpaqueDataBuffer onBlock = OPS.dbCreateExternalDataBuffer(4, FLOAT, block, null);
        assertEquals(1, OPS.freeHost(block));
        assertFails("has been freed", () -> assertEquals(0, OPS.freeHost(block)));
        assertFails("has been freed", () -> OPS.execTransformSame(null, 0, onBlock, four, null, onBlock, four, null,
                null));

        OpaqueDataBuffer closed = OPS.allocateDataBuffer(4, FLOAT, false);
        OpaqueNDArray array = OPS.createOpaqueNDArray(infoBuffer(counting(4)), closed, null, 0);
        OPS.dbClose(closed);
        assertNull(OPS.dbPrimaryBuffer(closed));
        assertFails("close()", () -> OPS.sort(null, array, false));
    }

    @Test
    void corruptShapeInformationIsRefused() {
        Pointer x = memory(counting(4));
        assertFails("rank must be from 0 to 32", () -> OPS.sort(null, x, longs(-1, 0, 0, 0), null, null, false));
        assertFails("needs 64 bytes, but has 32", () -> OPS.sort(null, x, longs(2, 2, 2, 2), null, null, false));
        assertFails("data type", () -> OPS.sort(null, x, longs(1, 4, 1, 0, 1, 'c'), null, null, false));
        assertFails("backwards", () -> OPS.sort(null, x, longs(1, 4, -1, 8192, 1, 'c'), null, null, false));
    }

    @Test
    void anErrorBelongsToItsThread() {
        assertEquals(1, CompletableFuture.supplyAsync(() -> {
            OPS.dbClose(null);
            return OPS.lastErrorCode();
        }, work -> new Thread(work).start()).join());
        assertEquals(0, OPS.lastErrorCode());
    }
}
