package dev.nd4jrust.tests.differential;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Layout;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.RandomOp;
import org.nd4j.linalg.factory.Nd4j;

/** The same seed gives the same numbers as on nd4j-native, call after call. */
final class RandomOpsTest {
    private static final long SEED = 7;
    /** With this seed, one of the uniform draws for two large arrays is exactly 0. */
    private static final long SEED_THAT_DRAWS_ZERO = 2_024;
    private static final int CALLS = 2;
    private static final long[] LARGE = {301, 307};
    /** Even and odd lengths, since normal draws come in pairs, and one that needs threads. */
    private static final long[][] SHAPES = {{4, 6}, {3, 5}, LARGE};

    @TestFactory
    Stream<DynamicNode> numberedOps() {
        return new RandomTable().ops().entrySet().stream().flatMap(op -> Stream.of(DataType.FLOAT, DataType.DOUBLE)
                .map(type -> dynamicTest(op.getKey() + " " + type, () -> assertDrawsAlike(op.getValue(), type))));
    }

    /** nd4j-native gives infinity here. */
    @Test
    void anExponentialDrawIsFiniteWhereTheUniformOneIsZero() {
        assertEquals(0, extremes(ByNumber.random(0, 0, 1)).getMin());
        assertTrue(Double.isFinite(extremes(ByNumber.random(13, 1.5)).getMax()));
    }

    private static DoubleSummaryStatistics extremes(OpBuilder builder) {
        Nd4j.getRandom().setSeed(SEED_THAT_DRAWS_ZERO);
        return draw(builder, DataType.FLOAT, LARGE, Layout.C_ORDER).stream()
                .flatMapToDouble(draws -> Arrays.stream(draws.reals()))
                .summaryStatistics();
    }

    @Test
    void choiceDrawsAlike() {
        assertAlike("choice", () -> {
            INDArray source = Nd4j.createFromArray(10f, 20f, 30f, 40f);
            return Values.ofAll(Nd4j.choice(source, Nd4j.createFromArray(0.125f, 0.5f, 0.125f, 0.25f), 100));
        });
    }

    @Test
    void factoryMethodsDrawAlike() {
        assertAlike("rand and randn", () -> Values.ofAll(
                Nd4j.rand(3, 5),
                Nd4j.randn(3, 5),
                Nd4j.rand(DataType.DOUBLE, 'f', new long[] {3, 5}),
                Nd4j.randn(DataType.DOUBLE, 'f', new long[] {3, 5}),
                Nd4j.rand(Nd4j.getDistributions().createUniform(-1, 1), 2, 3, 4),
                Nd4j.rand(Nd4j.getDistributions().createNormal(1, 2), 2, 3, 4)));
    }

    @Test
    void singleNumbersDrawAlike() {
        assertAlike("single numbers", () -> {
            org.nd4j.linalg.api.rng.Random random = Nd4j.getRandom();
            long[] integers = {random.nextInt(), random.nextInt(1000), random.nextLong(), random.nextInt(5, 50)};
            double[] reals = {random.nextFloat(), random.nextDouble(), random.nextGaussian()};
            return List.of(
                    Values.ofIntegers(DataType.INT64, new long[] {integers.length}, integers),
                    Values.ofReals(DataType.DOUBLE, new long[] {reals.length}, reals));
        });
    }

    private static void assertDrawsAlike(OpBuilder builder, DataType type) {
        for (long[] shape : SHAPES) {
            for (Layout layout : List.of(Layout.C_ORDER, Layout.F_ORDER)) {
                assertAlike(Arrays.toString(shape) + " " + layout, () -> draw(builder, type, shape, layout));
            }
        }
    }

    private static List<Values> draw(OpBuilder builder, DataType type, long[] shape, Layout layout) {
        Random random = new Random(1);
        Values x = Values.tabulate(type, shape, index -> random.nextInt(32) / 32.0);
        List<Values> draws = new ArrayList<>();
        for (int call = 0; call < CALLS; call++) {
            INDArray y = layout.create(x.map(element -> element + 1));
            RandomOp op = (RandomOp) builder.build(layout.create(x), y, layout.create(x.map(element -> 0)), null);
            draws.add(Values.of(Nd4j.getExecutioner().exec(op)));
        }
        return draws;
    }

    private static void assertAlike(String what, Reference.Task<List<Values>> draws) {
        Reference.Task<List<Values>> seeded = () -> {
            Nd4j.getRandom().setSeed(SEED);
            return draws.run();
        };
        Agreement.assertAgree(what, Reference.call(seeded), seeded.run());
    }
}
