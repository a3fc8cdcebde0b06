package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.profiler.ProfilerConfig;

/** The {@code INDArray} methods that skip op objects give what the op objects give, and what nd4j-native gives. */
final class HotMethodsTest {
    private static final List<DataType> TYPES =
            List.of(DataType.FLOAT, DataType.DOUBLE, DataType.FLOAT16, DataType.INT32, DataType.INT64, DataType.UINT8);

    /** A call on two arrays of shape [3, 4]. */
    private interface Method extends Serializable {
        INDArray call(INDArray x, INDArray y);
    }

    /** What a call gave in one layout. */
    private static final class Outcome implements Serializable {
        private static final long serialVersionUID = 1;

        final Values result;
        final Values receiver;
        final char order;
        final boolean inPlace;

        Outcome(INDArray receiver, INDArray result) {
            this.result = Values.of(result);
            this.receiver = Values.of(receiver);
            order = result.ordering();
            inPlace = result == receiver;
        }
    }

    @AfterEach
    void stopProfiling() {
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
    }

    @TestFactory
    Stream<DynamicTest> arithmetic() {
        return Stream.of(
                agrees("add", (x, y) -> x.add(y)),
                agrees("sub", (x, y) -> x.sub(y)),
                agrees("mul", (x, y) -> x.mul(y)),
                agrees("div", (x, y) -> x.div(y)),
                agrees("rsub", (x, y) -> y.rsub(x)),
                agrees("rdiv", (x, y) -> y.rdiv(x)),
                agrees("subi", (x, y) -> x.subi(y)),
                agrees("muli itself", (x, y) -> x.muli(x)),
                agrees("rdivi", (x, y) -> x.rdivi(y)),
                agrees("add into", (x, y) -> x.add(y, y)),
                agrees("add a row", (x, y) -> x.add(y.getRow(1))),
                agrees("column times row", (x, y) -> x.getColumn(0, true).mul(y.getRow(1, true))),
                agrees("add scalar", (x, y) -> x.add(3)),
                agrees("sub scalar", (x, y) -> x.sub(3)),
                agrees("muli scalar", (x, y) -> x.muli(3)),
                agrees("div scalar", (x, y) -> x.div(3)),
                agrees("rsub scalar", (x, y) -> x.rsub(30)),
                agrees("rdivi scalar", (x, y) -> x.rdivi(30)),
                agrees("neg", (x, y) -> x.neg()),
                agrees("negi", (x, y) -> x.negi()));
    }

    @TestFactory
    Stream<DynamicTest> rowsAndColumns() {
        return Stream.of(
                agrees("addRowVector", (x, y) -> x.addRowVector(y.getRow(1))),
                agrees("subiRowVector", (x, y) -> x.subiRowVector(y.getRow(1, true))),
                agrees("rdivRowVector", (x, y) -> y.rdivRowVector(x.getRow(2))),
                agrees("muliRowVector by its own row", (x, y) -> x.muliRowVector(x.getRow(0))),
                agrees("divColumnVector", (x, y) -> x.divColumnVector(y.getColumn(1, true))),
                agrees("muliColumnVector", (x, y) -> x.muliColumnVector(y.getColumn(1, true))),
                agrees("rsubColumnVector", (x, y) -> y.rsubColumnVector(x.getColumn(3, true))),
                agrees("putiRowVector", (x, y) -> x.putiRowVector(y.getRow(1))));
    }

    @TestFactory
    Stream<DynamicTest> copiesComparisonsAndProducts() {
        return Stream.of(
                agrees("assign", (x, y) -> x.assign(y)),
                agrees("assign another shape", (x, y) -> x.assign(y.dup('c').reshape(4, 3))),
                agrees("assign scalar", (x, y) -> x.assign(7)),
                agrees("castTo DOUBLE", (x, y) -> x.castTo(DataType.DOUBLE)),
                agrees("castTo INT16", (x, y) -> x.castTo(DataType.INT16)),
                agrees("gt scalar", (x, y) -> x.gt(9)),
                agrees("gte scalar", (x, y) -> x.gte(9)),
                agrees("lt scalar", (x, y) -> x.lt(9)),
                agrees("lte scalar", (x, y) -> x.lte(9)),
                agrees("eq scalar", (x, y) -> x.eq(9)),
                agrees("neq scalar", (x, y) -> x.neq(9)),
                agrees("gt", (x, y) -> x.gt(y.mul(3))),
                agrees("lt", (x, y) -> x.lt(y.mul(3))),
                agrees("eq", (x, y) -> x.eq(y.mul(3))),
                agrees("neq", (x, y) -> x.neq(y.mul(3))),
                agreesOnReals("mmul", (x, y) -> x.mmul(y.transpose())),
                agreesOnReals("mmul by a vector", (x, y) -> x.mmul(y.getRow(0).dup())));
    }

    @TestFactory
    Stream<DynamicTest> reductions() {
        return Stream.of(
                agrees("sum", (x, y) -> x.sum()),
                agrees("sum of columns", (x, y) -> x.sum(0)),
                agrees("sum kept", (x, y) -> x.sum(true, -1)),
                agrees("prod", (x, y) -> y.prod(0)),
                agrees("max kept whole", (x, y) -> x.max(true)),
                agrees("min", (x, y) -> x.min(1, 0)),
                agrees("amax", (x, y) -> x.amax(1)),
                agrees("mean", (x, y) -> x.mean(1)),
                agrees("amean", (x, y) -> x.amean()),
                agrees("norm1", (x, y) -> x.norm1(0)),
                agreesOnReals("norm2", (x, y) -> x.norm2(true, 1)),
                agrees("normmax", (x, y) -> x.normmax(1)),
                agreesOnReals("var", (x, y) -> x.var(1)),
                agreesOnReals("biased var", (x, y) -> x.var(false, 0)),
                agreesOnReals("std", (x, y) -> x.std(true, true, 0)),
                agrees("argMax", (x, y) -> x.argMax(1)),
                agrees("argMax whole", (x, y) -> x.argMax()),
                agreesOnReals("distance1", (x, y) -> Nd4j.scalar((float) x.distance1(y))),
                agreesOnReals("distance2", (x, y) -> Nd4j.scalar((float) x.distance2(y))),
                agrees("equals", (x, y) -> Nd4j.createFromArray(x.equals(y), x.equals(x.dup('f')))),
                agrees("any and all", (x, y) -> Nd4j.createFromArray(x.gt(9).any(), x.gt(9).all(), x.gt(0).all())));
    }

    @Test
    void aScalarThatIsNaNStaysNaN() {
        INDArray x = Nd4j.createFromArray(1f, 2f);
        double nan = Double.NaN;
        for (INDArray result : List.of(x.add(nan), x.sub(nan), x.mul(nan), x.div(nan), x.rsub(nan), x.rdiv(nan))) {
            assertArrayEquals(new float[] {Float.NaN, Float.NaN}, result.toFloatVector());
        }
    }

    @Test
    void integersMeetFractionsWithoutCuttingThem() {
        INDArray x = Nd4j.createFromArray(1, 2, 3);
        assertEquals(Nd4j.createFromArray(2.5, 3.5, 4.5), x.add(1.5));
        assertEquals(Nd4j.createFromArray(true, false, false), x.lt(1.5));
        assertFalse(x.eq(1.5).any());
    }

    @Test
    void theMeanMagnitudeKeepsToItsDimensions() {
        INDArray x = Nd4j.createFromArray(new float[][] {{1, -2}, {-3, 6}});
        assertEquals(Nd4j.createFromArray(2f, 4f), x.amean(0));
        Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkElapsedTime(true).build());
        assertEquals(Nd4j.createFromArray(2f, 4f), x.amean(0));
    }

    @Test
    void largeIntegerScalarsStayExact() {
        assertEquals(9007199254740995L, Nd4j.createFromArray(2L).add(9007199254740993L).getLong(0));
    }

    @Test
    void aVectorBroadcastsAgainstAColumn() {
        INDArray sum = Nd4j.createFromArray(1f, 2f).add(Nd4j.createFromArray(new float[][] {{10}, {20}}));
        assertEquals(Nd4j.createFromArray(new float[][] {{11, 12}, {21, 22}}), sum);
    }

    @Test
    void assignBroadcastsAShorterSourceOrThrows() {
        INDArray target = Nd4j.zeros(2, 3).assign(Nd4j.createFromArray(1f, 2f, 3f));
        assertEquals(Nd4j.createFromArray(new float[][] {{1, 2, 3}, {1, 2, 3}}), target);
        assertThrows(RuntimeException.class, () -> target.assign(Nd4j.ones(4)));
    }

    @Test
    void overlappingOperandsAreReadBeforeTheyAreWritten() {
        INDArray x = Nd4j.createFromArray(new float[][] {{1, 2}, {3, 4}});
        assertEquals(Nd4j.createFromArray(new float[][] {{2, 5}, {5, 8}}), x.addi(x.transpose()));
    }

    @Test
    void badOperandsThrowAsOnNd4jNative() {
        INDArray x = Nd4j.ones(2, 3);
        assertThrows(IllegalStateException.class, () -> x.add(Nd4j.ones(3, 2)));
        assertThrows(IllegalStateException.class, () -> Nd4j.ones(3).addi(x));
        assertThrows(IllegalStateException.class, () -> x.addRowVector(Nd4j.ones(2)));
        assertThrows(IllegalStateException.class, () -> x.gt(0).add(1));
        assertThrows(IllegalStateException.class, () -> Nd4j.empty().mul(2));
        String message = assertThrows(RuntimeException.class, () -> x.sum(2)).getMessage();
        assertTrue(message.contains("[2]"), message);
        assertThrows(RuntimeException.class, () -> x.mmul(x));
    }

    private static DynamicTest agrees(String name, Method method) {
        return DynamicTest.dynamicTest(name, () -> compare(method, TYPES));
    }

    private static DynamicTest agreesOnReals(String name, Method method) {
        return DynamicTest.dynamicTest(name, () -> compare(method, List.of(DataType.FLOAT, DataType.DOUBLE)));
    }

    private static void compare(Method method, List<DataType> types) {
        for (DataType type : types) {
            ArrayList<Outcome> expected = Reference.call(() -> inEachLayout(method, type));
            assertSame(type + " direct", expected, inEachLayout(method, type));
            // Any profiling sends a method through its op object.
            Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().checkElapsedTime(true).build());
            try {
                assertSame(type + " profiled", expected, inEachLayout(method, type));
            } finally {
                Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
            }
        }
    }

    private static ArrayList<Outcome> inEachLayout(Method method, DataType type) {
        long[] shape = {3, 4};
        ArrayList<Outcome> outcomes = new ArrayList<>();
        for (Layout layout : Layout.values()) {
            INDArray x = layout.create(Values.tabulate(type, shape, at -> 4 + (5 * (4 * at[0] + at[1]) + 3) % 12));
            INDArray y = layout.plus(1).create(Values.tabulate(type, shape, at -> 1 + (at[0] + 3 * at[1]) % 4));
            outcomes.add(new Outcome(x, method.call(x, y)));
        }
        return outcomes;
    }

    private static void assertSame(String what, List<Outcome> expected, List<Outcome> actual) {
        for (Layout layout : Layout.values()) {
            Outcome theirs = expected.get(layout.ordinal());
            Outcome ours = actual.get(layout.ordinal());
            String label = what + " " + layout;
            Agreement.assertAgree(label, theirs.result, ours.result);
            Agreement.assertAgree(label + " receiver", theirs.receiver, ours.receiver);
            assertEquals(theirs.order, ours.order, label + " order");
            assertEquals(theirs.inPlace, ours.inPlace, label + " in place");
        }
    }
}
