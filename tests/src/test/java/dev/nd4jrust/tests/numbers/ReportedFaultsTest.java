package dev.nd4jrust.tests.numbers;

import static dev.nd4jrust.tests.numbers.Calls.array;
import static dev.nd4jrust.tests.numbers.Calls.reals;
import static dev.nd4jrust.tests.numbers.Calls.run;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dimensionalityreduction.PCA;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Wrong numbers that users of nd4j-native have met, each tried in every type that it could strike. */
final class ReportedFaultsTest {
    static Stream<DataType> floats() {
        return Calls.FLOATS.stream();
    }

    static Stream<DataType> numbers() {
        return Arrays.stream(DataType.values()).filter(type -> type.isFPType() || type.isIntType());
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT", "DOUBLE"})
    void theFirstPrincipalComponentLiesAlongThePoints(DataType type) {
        INDArray factor = PCA.pca_factor(array(type, 3, 4, -6, -8, 0.4, -0.3).reshape(3, 2), 1, false);
        assertArrayEquals(new double[] {0.6, 0.8}, reals(Transforms.abs(factor)), 1e-6);
    }

    @ParameterizedTest
    @MethodSource("floats")
    void equalValuesStandardiseToZero(DataType type) {
        for (int width = 1; width <= 40; width++) {
            INDArray x = Nd4j.valueArrayOf(new long[] {2, width}, 0.1, type);
            INDArray normalised = Nd4j.nn().layerNorm(x, Nd4j.ones(type, width), true, 1);
            assertArrayEquals(new double[2 * width], reals(normalised), 1e-3, "layerNorm, width " + width);
            assertArrayEquals(new double[2 * width], reals(Nd4j.math().standardize(x, 1)), 1e-3, "width " + width);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"BYTE", "SHORT", "INT", "LONG"})
    void theLeastIntegerDividedByMinusOneWrapsRound(DataType type) {
        INDArray least = Nd4j.createFromArray(-1L << (8 * type.width() - 1)).castTo(type);
        INDArray minusOne = array(type, -1);
        assertEquals(least, least.div(-1));
        assertEquals(least, run("floordiv", least, minusOne));
        assertEquals(array(type, 0), run("floormod", least, minusOne));
    }

    @ParameterizedTest
    @MethodSource("numbers")
    void anUpperTriangleKeepsItsValues(DataType type) {
        assertArrayEquals(new double[] {1, 2, 0, 4}, reals(Nd4j.triu(array(type, 1, 2, 3, 4).reshape(2, 2), 0)));
    }

    @ParameterizedTest
    @MethodSource("floats")
    void noValuesHaveASumAndAProductButNoMeanOrMaximum(DataType type) {
        INDArray noRows = Nd4j.zeros(type, 0, 2);
        assertArrayEquals(new double[] {0, 0}, reals(noRows.sum(0)));
        assertArrayEquals(new double[] {1, 1}, reals(run("reduce_prod", Calls.ints(0), noRows)));
        assertArrayEquals(new double[] {Double.NaN, Double.NaN}, reals(run("reduce_mean", Calls.ints(0), noRows)));
        assertThrows(RuntimeException.class, () -> noRows.argMax(0));
    }

    @Test
    void oneElementGainsAnAxis() {
        SameDiff graph = SameDiff.create();
        assertArrayEquals(new long[] {1, 1, 1}, graph.expandDims(graph.constant(Nd4j.ones(1, 1)), -1).eval().shape());
    }

    /** The gradient of 3 * mean((row - 0)^2) over four elements is 1.5 * row, each time that a row is taken. */
    @Test
    void aStepOfFitFollowsAScaledLossThroughAnEmbedding() {
        SameDiff graph = SameDiff.create();
        SDVariable table = graph.var("table", array(DataType.FLOAT, 1, 2, 3, 4).reshape(2, 2));
        SDVariable rows = graph.gather(table, graph.placeHolder("words", DataType.INT32, -1), 0);
        SDVariable error = graph.loss().meanSquaredError(graph.placeHolder("label", DataType.FLOAT, -1, 2), rows, null);
        graph.setLossVariables(error.mul(3));
        graph.setTrainingConfig(TrainingConfig.builder().updater(new Sgd(0.25))
                .dataSetFeatureMapping("words").dataSetLabelMapping("label").build());
        graph.fit(new DataSet(Nd4j.createFromArray(1, 1), Nd4j.zeros(DataType.FLOAT, 2, 2)));
        assertArrayEquals(new double[] {1, 2, 0.75, 1}, reals(table.getArr()), 1e-6);
    }
}
