package dev.nd4jrust.tests.nativeops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.AfterEach;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.Nd4jCpu;
import org.nd4j.nativeblas.OpaqueDataBuffer;
import org.nd4j.nativeblas.OpaqueNDArray;

/** What the tests of {@code NativeOps} share: its arguments' forms, made of the backend's own arrays. */
abstract class OnNativeOps {
    static final int FLOAT = DataType.FLOAT.toInt();
    static final Nd4jCpu OPS = started();

    /** Raw pointers and tables keep nothing alive. */
    private final List<Object> kept = new ArrayList<>();

    private static Nd4jCpu started() {
        Nd4j.getExecutioner();
        return (Nd4jCpu) NativeOpsHolder.getInstance().getDeviceNativeOps();
    }

    @AfterEach
    void leavesNoError() {
        assertEquals("", OPS.lastErrorMessage());
    }

    static void assertFails(String problem, Runnable call) {
        assertEquals("", OPS.lastErrorMessage(), "an earlier call failed");
        call.run();
        assertEquals(1, OPS.lastErrorCode(), problem);
        String message = OPS.lastErrorMessage();
        assertTrue(message.contains(problem), message);
        assertEquals(0, OPS.lastErrorCode());
    }

    static INDArray floats(float... values) {
        return Nd4j.createFromArray(values);
    }

    /** Returns 1, 2, 3 and so on. */
    static INDArray counting(long... shape) {
        return Nd4j.arange(1, Shape.lengthOf(shape) + 1).castTo(DataType.FLOAT).reshape(shape);
    }

    static void assertHolds(INDArray array, double... expected) {
        assertEquals("", OPS.lastErrorMessage());
        assertArrayEquals(expected, Values.of(array).as(DataType.DOUBLE).reals(), 1e-5);
    }

    static long[] read(Pointer words, int count) {
        long[] values = new long[count];
        new LongPointer(words).get(values);
        return values;
    }

    static long hash(String op) {
        return Nd4j.getExecutioner().getCustomOperations().get(op).getHash();
    }

    <T> T keep(T object) {
        kept.add(object);
        return object;
    }

    Pointer memory(INDArray array) {
        return keep(array.data().addressPointer());
    }

    LongPointer info(INDArray array) {
        return keep(new LongPointer(array.shapeInfoJava()));
    }

    OpaqueDataBuffer buffer(INDArray array) {
        return OPS.dbCreateExternalDataBuffer(array.data().length(), array.dataType().toInt(), memory(array), null);
    }

    OpaqueDataBuffer infoBuffer(INDArray array) {
        return buffer(Nd4j.createFromArray(array.shapeInfoJava()));
    }

    OpaqueNDArray handle(INDArray array) {
        return OPS.createOpaqueNDArray(infoBuffer(array), buffer(array), null, 0);
    }

    PointerPointer<Pointer> table(Pointer... entries) {
        return keep(new PointerPointer<>(entries));
    }

    PointerPointer<Pointer> table(Function<INDArray, Pointer> entry, INDArray... arrays) {
        return table(Arrays.stream(arrays).map(entry).toArray(Pointer[]::new));
    }

    static LongPointer longs(long... values) {
        return new LongPointer(values);
    }

    static IntPointer ints(int... values) {
        return new IntPointer(values);
    }
}
