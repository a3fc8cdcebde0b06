package dev.nd4jrust.tests.exec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Reference;
import java.util.Map;
import java.util.function.BiFunction;
import org.deeplearning4j.nn.api.OptimizationAlgorithm;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.transforms.custom.TopK;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.conditions.And;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Calls in which nd4j-api, or nd4j-native behind it, does something other than the Javadoc says. */
final class FaultyCallsTest {
    private static final double STEP = 1e-5;

    @Test
    void whereTakesTheFirstArrayWhereTheConditionHolds() {
        INDArray condition = Nd4j.createFromArray(true, false, true);
        INDArray chosen = Nd4j.where(condition, Nd4j.createFromArray(1f, 2f, 3f), Nd4j.createFromArray(7f, 8f, 9f))[0];
        assertEquals(Nd4j.createFromArray(1f, 8f, 3f), chosen);
    }

    @Test
    void putWhereLeavesItsComparisonAlone() {
        INDArray comparison = Nd4j.createFromArray(true, false, false);
        Nd4j.createFromArray(1f, 2f, 3f).putWhere(comparison, Nd4j.ones(3), Conditions.greaterThan(1));
        assertEquals(Nd4j.createFromArray(true, false, false), comparison);
    }

    @Test
    void oneHotAddsTheLastAxisUnlessAnotherIsNamed() {
        INDArray indices = Nd4j.createFromArray(0, 2);
        INDArray rows = Nd4j.createFromArray(new float[][] {{1, 0, 0}, {0, 0, 1}});
        assertEquals(rows, new NDBase().oneHot(indices, 3));
        assertEquals(rows.transpose(), new NDBase().oneHot(indices, 3, 0, 1, 0));
    }

    @Test
    void topKFindsAsManyAsItIsAskedFor() {
        INDArray x = Nd4j.createFromArray(3f, 9f, 1f, 7f);
        assertEquals(Nd4j.createFromArray(9f, 7f, 3f), Nd4j.exec(new TopK(x, 3, true))[0]);
        assertEquals(Nd4j.createFromArray(3f, 9f, 7f), Nd4j.exec(new TopK(x, 3, false))[0]);
    }

    @Test
    void equalArraysHaveOneHashCodeInAnyOrder() {
        INDArray matrix = Nd4j.createFromArray(new int[][] {{1, 2, 3}, {4, 5, 6}});
        assertEquals(matrix.hashCode(), matrix.dup('f').hashCode());
        assertNotEquals(matrix.hashCode(), matrix.add(1).hashCode());
    }

    @Test
    void aCombinedConditionIsAppliedToEachElement() {
        INDArray x = Nd4j.createFromArray(new float[][] {{1, 2}, {3, 4}}).dup('f');
        INDArray met = x.cond(new And(Conditions.greaterThan(1), Conditions.lessThan(3)));
        assertEquals(Nd4j.createFromArray(new boolean[][] {{false, true}, {false, false}}), met);
    }

    @ParameterizedTest
    @EnumSource(value = OptimizationAlgorithm.class, names = {"LINE_GRADIENT_DESCENT", "CONJUGATE_GRADIENT", "LBFGS"})
    void aLineSearchGainsWhatItDoesOnNd4jNative(OptimizationAlgorithm algorithm) {
        Reference.Task<Double> task = () -> gainInTenSteps(algorithm);
        double expected = Reference.call(task);
        assertTrue(expected > 0.1, "the search gains only " + expected);
        assertEquals(expected, gainInTenSteps(algorithm), 1e-3);
    }

    private static double gainInTenSteps(OptimizationAlgorithm algorithm) {
        OutputLayer layer = new OutputLayer.Builder(LossFunction.MSE)
                .nIn(2).nOut(1).activation(Activation.IDENTITY).build();
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1).optimizationAlgo(algorithm).updater(new Sgd(0.1)).list(layer).build());
        network.init();
        DataSet data = new DataSet(Nd4j.createFromArray(new float[][] {{1, 0}, {0, 1}, {1, 1}}),
                Nd4j.createFromArray(new float[][] {{2}, {-3}, {-1}}));
        double before = network.score(data);
        for (int step = 0; step < 10; step++) {
            network.fit(data);
        }
        return before - network.score(data);
    }

    @ParameterizedTest
    @CsvSource({"false, false, 1", "false, true, 0", "true, false, 0", "true, true, 1"})
    void sameDiffDifferentiatesScans(boolean exclusive, boolean reverse, int axis) {
        assertGradient((graph, x) -> graph.cumprod(x, exclusive, reverse, axis));
        assertGradient((graph, x) -> graph.cumsum(x, exclusive, reverse, axis)
                .add(graph.cumsum(x, false, !reverse, 1 - axis)));
    }

    private static void assertGradient(BiFunction<SameDiff, SDVariable, SDVariable> function) {
        INDArray values = Nd4j.createFromArray(new double[][] {{0.5, -1}, {2, 0.25}, {-1.5, 1}});
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.var("x", values);
        SDVariable loss = graph.math().square(function.apply(graph, x)).sum();
        loss.markAsLoss();
        INDArray gradient = graph.calculateGradients(Map.of(), "x").get("x").dup();
        for (int k = 0; k < values.length(); k++) {
            double original = x.getArr().getDouble(k);
            x.getArr().putScalar(k, original + STEP);
            double above = loss.eval().getDouble(0);
            x.getArr().putScalar(k, original - STEP);
            double below = loss.eval().getDouble(0);
            x.getArr().putScalar(k, original);
            assertEquals((above - below) / (2 * STEP), gradient.getDouble(k), 1e-6, "element " + k);
        }
    }
}
