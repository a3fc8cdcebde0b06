package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.reduce3.EuclideanDistance;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Element-wise, reducing and random calls whose right answer a single recorded call cannot show. */
final class OpEdgesTest {
    @Test
    void aNamedRandomOpMovesTheGeneratorOn() {
        Nd4j.getRandom().setSeed(5);
        INDArray first = Nd4j.random().exponential(1, DataType.DOUBLE, 8);
        assertNotEquals(first, Nd4j.random().exponential(1, DataType.DOUBLE, 8));
        Nd4j.getRandom().setSeed(5);
        assertEquals(first, Nd4j.random().exponential(1, DataType.DOUBLE, 8));
    }

    @Test
    void theSetSeedOpSeedsTheGenerator() {
        Nd4j.getRandom().setSeed(5);
        INDArray expected = Nd4j.rand(DataType.FLOAT, 8);
        Nd4j.getRandom().setSeed(6);
        Nd4j.exec(DynamicCustomOp.builder("set_seed").addIntegerArguments(5).build());
        assertEquals(expected, Nd4j.rand(DataType.FLOAT, 8));
    }

    @Test
    void anImpossibleOutcomeAddsNoEntropy() {
        INDArray probabilities = Nd4j.createFromArray(0.5, 0, 0.5);
        assertEquals(Math.log(2), probabilities.entropyNumber().doubleValue(), 1e-12);
        assertEquals(1, probabilities.shannonEntropyNumber().doubleValue(), 1e-12);
    }

    @Test
    void distancesSurviveHugeAndZeroDifferences() {
        INDArray points = Nd4j.createFromArray(new float[][] {{0, 0}, {3e30f, 4e30f}});
        INDArray distances = Transforms.allEuclideanDistances(points, points, 1);
        assertArrayEquals(new float[] {0, 5e30f, 5e30f, 0}, distances.ravel().toFloatVector(), 1e24f);
    }

    @Test
    void eachRowIsComparedWithOneVector() {
        INDArray rows = Nd4j.createFromArray(new double[][] {{4, 5}, {1, 1}, {6, 13}});
        INDArray distances = Nd4j.exec(new EuclideanDistance(rows, Nd4j.createFromArray(1.0, 1.0), 1));
        assertArrayEquals(new double[] {5, 0, 13}, distances.toDoubleVector(), 1e-12);
    }

    @Test
    void theLeastLongDoesNotEqualZero() {
        INDArray values = Nd4j.createFromArray(Long.MIN_VALUE, 0, Long.MAX_VALUE);
        assertEquals(1, values.scan(Conditions.equals(0)).longValue());
    }

    @Test
    void infinityEqualsOnlyItself() {
        INDArray infinite = Nd4j.createFromArray(Double.POSITIVE_INFINITY, 1);
        assertEquals(infinite, infinite.dup());
        assertNotEquals(infinite, Nd4j.createFromArray(2.0, 1));
    }
}
