package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.random.custom.RandomExponential;
import org.nd4j.linalg.api.ops.random.impl.BernoulliDistribution;
import org.nd4j.linalg.api.ops.random.impl.DropOutInverted;
import org.nd4j.linalg.api.rng.Random;
import org.nd4j.linalg.api.rng.distribution.factory.DistributionFactory;
import org.nd4j.linalg.factory.Nd4j;

/** A seed gives the same numbers as on nd4j-native, and leaves the generator in the same state. */
final class RandomTest {
    private static final long[] SHAPE = {5, 7};

    private interface Draw extends Serializable {
        INDArray call();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 42, -7, 0x1234_5678_9ABC_DEF0L, 0xdeadbeef})
    void singleDraws(long seed) {
        Reference.Task<ArrayList<Object>> task = () -> {
            Random random = Nd4j.getRandomFactory().getNewRandomInstance(seed);
            ArrayList<Object> draws = new ArrayList<>();
            for (int round = 0; round < 20; round++) {
                draws.addAll(List.of(random.nextInt(), random.nextInt(10), random.nextInt(3, 19), random.nextLong()));
                draws.addAll(List.of(random.nextFloat(), random.nextDouble(), random.nextGaussian()));
                draws.addAll(List.of(random.nextBoolean(), random.rootState(), random.nodeState()));
            }
            return draws;
        };
        assertEquals(Reference.call(task), task.run());
    }

    @TestFactory
    Stream<DynamicTest> arrays() {
        return Stream.of(
                agrees("rand", () -> Nd4j.rand(DataType.FLOAT, SHAPE)),
                agrees("rand DOUBLE in F order", () -> Nd4j.rand(DataType.DOUBLE, 'f', SHAPE)),
                agrees("randn", () -> Nd4j.randn(DataType.FLOAT, SHAPE)),
                agrees("randn in F order", () -> Nd4j.randn('f', SHAPE)),
                agrees("nextGaussian", () -> Nd4j.getRandom().nextGaussian(SHAPE)),
                agrees("nextDouble", () -> Nd4j.getRandom().nextDouble('f', SHAPE)),
                agrees("uniform", () -> distributions().createUniform(-2, 3).sample(SHAPE)),
                agrees("normal", () -> distributions().createNormal(1, 2).sample(SHAPE)),
                agrees("normal about an array", () -> distributions().createNormal(Nd4j.rand(5, 7), 2).sample(SHAPE)),
                agrees("log-normal", () -> distributions().createLogNormal(0, 0.5).sample(SHAPE)),
                agrees("truncated normal", () -> distributions().createTruncatedNormal(0, 1).sample(SHAPE)),
                agrees("binomial", () -> distributions().createBinomial(9, 0.3).sample(SHAPE)),
                agrees("Bernoulli", () -> Nd4j.exec(new BernoulliDistribution(Nd4j.create(SHAPE), 0.4))),
                agrees("dropout", () -> Nd4j.exec(new DropOutInverted(Nd4j.ones(SHAPE), 0.8))),
                agrees("choice", () -> Nd4j.choice(Nd4j.createFromArray(1f, 2f), Nd4j.createFromArray(0.3f, 0.7f), 9)));
    }

    /** nd4j-native's named ops do not advance the generator, so only a first call can agree. */
    @Test
    void aNamedOpDrawsFromTheThreadsGenerator() {
        Draw draw = () -> Nd4j.exec(new RandomExponential(2, DataType.FLOAT, SHAPE))[0];
        Reference.Task<Values> task = () -> {
            Nd4j.getRandom().setSeed(12345);
            return Values.of(draw.call());
        };
        Values first = task.run();
        Agreement.assertAgree("first call", Reference.call(task), first);
        assertNotEquals(first.toArray(), draw.call());
    }

    @Test
    void anOpAdvancesOnlyTheGeneratorThatItIsGiven() {
        Random own = Nd4j.getRandomFactory().getNewRandomInstance(5);
        long shared = Nd4j.getRandom().nodeState();
        assertNotEquals(own.nextFloat(SHAPE), own.nextFloat(SHAPE));
        assertEquals(shared, Nd4j.getRandom().nodeState());
    }

    @Test
    void zeroIsASeedLikeAnyOther() {
        Random random = Nd4j.getRandomFactory().getNewRandomInstance(0);
        assertEquals(0, random.rootState());
        assertEquals(Nd4j.getRandomFactory().getNewRandomInstance(0).nextFloat(SHAPE), random.nextFloat(SHAPE));
    }

    private static DistributionFactory distributions() {
        return Nd4j.getDistributions();
    }

    private static DynamicTest agrees(String name, Draw draw) {
        Reference.Task<ArrayList<Values>> task = () -> {
            Nd4j.getRandom().setSeed(12345);
            return new ArrayList<>(Values.ofAll(draw.call(), draw.call(), Nd4j.scalar(Nd4j.getRandom().nodeState())));
        };
        return DynamicTest.dynamicTest(name, () -> Agreement.assertAgree(name, Reference.call(task), task.run()));
    }
}
