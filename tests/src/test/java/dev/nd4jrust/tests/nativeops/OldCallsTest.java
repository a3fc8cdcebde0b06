package dev.nd4jrust.tests.nativeops;

import static dev.nd4jrust.tests.nativeops.OldCallTable.info;
import static dev.nd4jrust.tests.nativeops.OldCallTable.ints;
import static dev.nd4jrust.tests.nativeops.OldCallTable.reals;
import static dev.nd4jrust.tests.nativeops.OldCallTable.table;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.memory.Gpus;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.ServingJvm;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.nativeblas.Nd4jCpu;
import org.nd4j.nativeblas.OpaqueRandomGenerator;

/**
 * Release 0.9's per-type methods. Every overload of every type must give what nd4j-native 0.9.1 gives in DOUBLE, or the
 * values that are written here, where that release does nothing on the CPU, is wrong, or has another generator.
 */
final class OldCallsTest {
    /** It is set only on the platforms that release 0.9.1 was built for. */
    private static final String OLD_CLASS_PATH = "release09.classpath";
    private static final Map<String, Double> TOLERANCES = Map.of("Double", 1e-6, "Float", 1e-5, "Half", 1e-2, "Int",
            0d);
    private static final Nd4jCpu.NativeOps OPS = new Nd4jCpu.NativeOps();
    private static final int HALF_BITS = Float.floatToIntBits(0.5f);

    private final List<Written> written = new ArrayList<>();

    OldCallsTest() {
        writeUnfinished();
        writeMetaOps();
        writeThresholdCodec();
        writeRandomOps();
    }

    /** A call, and what one of its arrays holds afterwards. Array 0 is the result. */
    private static final class Written {
        final OldCall call;
        final int array;
        final double[] expected;

        Written(OldCall call, int array, double[] expected) {
            this.call = call;
            this.array = array;
            this.expected = expected;
        }
    }

    private void expect(int array, double[] expected, String name, Object... arguments) {
        written.add(new Written(new OldCall(name, arguments), array, expected));
    }

    private static double[] six() {
        return reals(1, 2, 3, 4, 5, 6);
    }

    private void writeUnfinished() {
        expect(3, reals(0, 1, 2, -1, 0, 1), "execScalar", 1, six(), info(2, 3), new double[6], info(2, 3), reals(1, 5),
                null, ints(1), 1);
        expect(5, reals(91), "execReduce3", 3, six(), info(2, 3), null, six(), info(2, 3), new double[1], info(1, 1));
        expect(3, reals(0, 1), "execScalar", 1, six(), info(1, 2), new double[2], info(1, 2), 1.0, null, ints(1, 0),
                ints(1, 0));
        expect(3, reals(0, 0, 1, 0, 0, 1), "execTransform", 41, six(), info(2, 3), new double[6], info(2, 3),
                reals(1, 1));
        expect(3, reals(0, 0, 0, 0, 0, 1), "execTransform", 41, six(), info(2, 3), new double[6], info(2, 3),
                reals(1, Integer.MAX_VALUE));
        expect(6, reals(0, 1), "execReduce3", 4, six(), info(2, 3), reals(0, 0, 0.125), reals(1, 2, 3, 4, 9, 6),
                info(2, 3), new double[2], info(2, 1), ints(1), 1);
        expect(0, reals(7), "execSummaryStatsScalar", 0, reals(1, 2, 6), info(1, 3), null, true);
        double[][] pooled = {reals(2, 3, 5, 6), reals(0.75, 1.25, 2.25, 2.75), reals(3, 5, 9, 11)};
        for (int kind = 0; kind < pooled.length; kind++) {
            expect(3, pooled[kind], "execTransform", 71, six(), info(1, 1, 2, 3), new double[4], info(1, 1, 2, 2),
                    reals(2, 2, 1, 2, 0, 1, 0, kind, 1));
        }
        Object[] none = table((Object) ints(0));
        expect(3, reals(29, 65, 65, 155), "execAggregate", 5, table(six(), six(), reals(1, 1, 1, 1)), 3, none, 0,
                ints(2, 2, 3, 3, 3, 2, 'n', 't', 'c'), 9, none, 0, reals(2, 1), 2);
    }

    private void writeMetaOps() {
        expect(3, reals(6, 0, 15, 0, 24), "execMetaPredicateStrided", 2, 0, 0, 2, 3L, six(), 2, six(), 1, new double[5],
                2, null, null, 0.0, 3.0);
        expect(5, reals(0, 1, 2, 3, 4, 5), "execMetaPredicateShape", 0, 2, 2, 9, 6L, six(), info(2, 3),
                reals(2, 3, 4, 5, 6, 7), info(2, 3), new double[6], info(2, 3), null, null, 2.0, 0.0);
        expect(3, reals(9, 18), "execMetaPredicateReduce", 0, 0, 5, 1, six(), info(2, 3), null, null, new double[2],
                info(2, 1), ints(1), 1, null, null, null, null, 1.0, 0.0, false);
    }

    private void writeThresholdCodec() {
        double[] sparse = new double[2050];
        IntStream.of(0, 1023, 1024, 2048, 2049).forEach(position -> sparse[position] = position % 2 - 0.5);
        expect(2, reals(5, 2, 1, 2), "encodeThresholdP1", sparse, 2050L, new int[4], 0.5f);
        expect(2, reals(0, 2, 3), "encodeThresholdP2", ints(5, 2, 1, 2), 3L, new int[3]);
        expect(2, reals(2, 4, HALF_BITS, 0, 2, -3), "encodeThresholdP3", reals(0.25, 1, -0.5, 2), null, 4L,
                ints(2, 4, HALF_BITS, 0, 0, 0));
        expect(1, reals(0.25, 0.5, 0, 2), "encodeThresholdP3", reals(0.25, 1, -0.5, 2), null, 4L,
                ints(2, 4, HALF_BITS, 0, 0, 0));
        expect(2, reals(1, 1.5, 0.5, 1), "decodeThreshold", ints(2, 4, HALF_BITS, 0, 2, -3), 4L, reals(1, 1, 1, 1));
    }

    /** The draws are those of today's generator. */
    private void writeRandomOps() {
        OldCall.Special generator = (ops, element, memory) -> OPS.initRandom(null, 7, 0, null);
        OpaqueRandomGenerator twin = OPS.createRandomGenerator(7, 7);
        double[] draws = IntStream.range(0, 6).mapToDouble(k -> OPS.getRandomGeneratorRelativeDouble(twin, k))
                .toArray();
        expect(1, draws, "execRandom", 0, generator, new double[6], info(2, 3), reals(0, 1));
        expect(1, six(), "execRandom", 4, generator, new double[6], info(2, 3), reals(1, 6));
        double[] kept = IntStream.range(0, 6).mapToDouble(k -> draws[k] < 0.5 ? k + 1 : 0).toArray();
        expect(3, kept, "execRandom", 1, generator, six(), info(2, 3), new double[6], info(2, 3), reals(0.5));
        expect(5, kept, "execRandom", 3, generator, new double[6], info(2, 3), six(), info(2, 3), new double[6],
                info(2, 3), reals(0.5));
        expect(3, six(), "execTransform", 43, six(), info(2, 3), new double[6], info(2, 3), reals(1));
        expect(3, reals(0.5, 1, 1.5, 2, 2.5, 3), "execTransform", 44, six(), info(2, 3), new double[6], info(2, 3),
                reals(2));
    }

    private static void onEachOverload(OldCall call, BiConsumer<String, double[][]> check) {
        assertFalse(overloads(call).isEmpty(), "no overload takes these arguments");
        for (String element : TOLERANCES.keySet()) {
            call.overloads(OPS, element).forEach(method -> check.accept(element, call.run(OPS, method, element)));
        }
    }

    private static List<Method> overloads(OldCall call) {
        return TOLERANCES.keySet().stream().flatMap(element -> call.overloads(OPS, element).stream())
                .collect(Collectors.toList());
    }

    @TestFactory
    @EnabledIfSystemProperty(named = OLD_CLASS_PATH, matches = ".+")
    Stream<DynamicTest> agreeWithRelease091() {
        ServingJvm old = new ServingJvm("nd4j-native 0.9.1", System.getProperty(OLD_CLASS_PATH));
        return new OldCallTable().calls().stream().map(call -> dynamicTest(call.toString(), () -> {
            double[][] expected = old.call(call);
            onEachOverload(call, (element, actual) -> {
                assertEquals(expected.length, actual.length);
                for (int array = 0; array < expected.length; array++) {
                    Agreement.assertReals(element + ", array " + array, expected[array], actual[array],
                            TOLERANCES.get(element));
                }
            });
        }));
    }

    @TestFactory
    Stream<DynamicTest> giveTheWrittenValues() {
        return written.stream().map(each -> dynamicTest(each.call.toString(), () -> onEachOverload(each.call,
                (element, actual) -> Agreement.assertReals(element, each.expected, actual[each.array],
                        TOLERANCES.get(element)))));
    }

    /** These overloads pass a table of one entry, and every aggregate needs more. */
    private static OldCall aggregateOnOneArray() {
        return new OldCall("execAggregate", 2, six(), 2, ints(0), 0, ints(6), 1, ints(0), 0, reals(1), 1);
    }

    @Test
    void failuresAreThrown() {
        OldCall call = aggregateOnOneArray();
        for (String element : TOLERANCES.keySet()) {
            for (Method method : call.overloads(OPS, element)) {
                String message = assertThrows(IllegalStateException.class, () -> call.run(OPS, method, element))
                        .getMessage();
                assertTrue(message.contains("the table of arrays needs 16 bytes, but has 8"), message);
            }
        }
        float[] five = new float[5];
        assertThrows(IllegalArgumentException.class,
                () -> OPS.execTransformFloat(null, 0, five, info(2, 3), five, info(2, 3), null));
        assertThrows(IllegalArgumentException.class, () -> OPS.execTransformFloat(null, 56, five, 1, five, 1, null, 5));
    }

    @Test
    void everyOverloadIsCalled() {
        Set<Method> called = Stream.of(new OldCallTable().calls().stream(), written.stream()
                .map(each -> each.call), Stream.of(aggregateOnOneArray()))
                .flatMap(calls -> calls)
                .flatMap(call -> overloads(call).stream())
                .collect(Collectors.toSet());
        assertEquals(List.of(), CoverageTest.generatedMethods().filter(method -> !called.contains(method))
                .collect(Collectors.toList()));
    }

    @Test
    void tensorsAreDescribedInThirtyTwoBits() {
        int[] expected = {2, 1, 2, 1, 3, 0, 3, 'c'};
        int[] tadInfo = new int[8];
        long[] offsets = new long[3];
        OPS.tadOnlyShapeInfo(info(2, 3), ints(0), 1, tadInfo, offsets);
        assertArrayEquals(expected, tadInfo);
        assertArrayEquals(new long[] {0, 1, 2}, offsets);
        OPS.tadOnlyShapeInfo(IntBuffer.wrap(info(3, 2)), IntBuffer.wrap(ints(1)), 1, IntBuffer.wrap(tadInfo),
                LongBuffer.wrap(offsets));
        assertArrayEquals(new long[] {0, 2, 4}, offsets);
        IntPointer words = new IntPointer(8);
        OPS.tadOnlyShapeInfo(new IntPointer(info(2, 3)), new IntPointer(ints(0)), 1, words, new LongPointer(3));
        words.get(tadInfo);
        assertArrayEquals(expected, tadInfo);
    }

    @Test
    void anNpyFilesShapeHasThirtyTwoBits() throws IOException {
        Pointer words = OPS.shapeBufferForNumpy(new BytePointer(Nd4j.toNpyByteArray(Nd4j.zeros(2, 3))));
        int[] actual = new int[OPS.lengthForShapeBufferPointer(words)];
        new IntPointer(words).get(actual);
        assertArrayEquals(info(2, 3), actual);
    }

    @Test
    void aDeviceIsAPointersAddress() {
        Pointer first = OPS.pointerForAddress(0);
        assertEquals(1, OPS.setDevice(first));
        assertEquals(List.of(OPS.getDeviceName(0), OPS.getDeviceMajor(0), OPS.getDeviceMinor(0),
                OPS.getDeviceTotalMemory(0)),
                List.of(OPS.getDeviceName(first), OPS.getDeviceMajor(first), OPS.getDeviceMinor(first),
                        OPS.getDeviceTotalMemory(first)));
        assertEquals(Gpus.IN_USE, OPS.getDeviceFreeMemory(first) > 0);
        Pointer memory = OPS.mallocDevice(4, first, 0);
        IntPointer copy = new IntPointer(1);
        OPS.memset(memory, 1, 4, 0, null);
        OPS.memcpy(copy, memory, 4, 2, null);
        assertEquals(0x0101_0101, copy.get());
        assertEquals(1, OPS.freeDevice(memory, first));
    }
}
