package dev.nd4jrust.tests.wrappers;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.autodiff.listeners.records.History;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonMultiDataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.weightinit.impl.OneInitScheme;

/** A graph's gradient is that of the sum of all its losses' elements, also where one is computed from another. */
final class SeveralLossesTest {
    private static final double TOLERANCE = 1e-12;

    /** The losses' gradients at x = (1, 2) are 2x for squares and sum, 6x for tripled, and 4x × 5 for top. */
    @ParameterizedTest
    @CsvSource({
        "sum, 2", "sum sum, 2", "sum top, 22", "top sum, 22", "squares sum, 4", "squares tripled, 8",
        "squares sum top, 24", "top tripled sum squares, 30",
    })
    void lossesAddUpInAnyOrder(String losses, double slope) {
        SameDiff built = SameDiff.create();
        SDVariable x = built.var("x", Nd4j.createFromArray(1.0, 2.0));
        SDVariable squares = x.mul("squares", x);
        squares.mul("tripled", 3);
        built.math().square("top", squares.sum("sum"));
        for (SameDiff graph : new SameDiff[] {built.dup(), built}) {
            graph.setLossVariables(losses.split(" "));
            // The third run is a plan's.
            for (int run = 0; run < 3; run++) {
                double[] gradient = graph.calculateGradients(Map.of(), "x").get("x").toDoubleVector();
                assertArrayEquals(new double[] {slope, 2 * slope}, gradient, TOLERANCE);
            }
        }
    }

    /** The error is w², so a step takes 0.2 of the weight off for each time that it counts. */
    @ParameterizedTest
    @CsvSource({"error, 0.8", "mean, 0.8", "error doubled, 0.4"})
    void fitReportsAndFollowsEachLoss(String losses, double shrinkage) {
        SameDiff graph = SameDiff.create();
        SDVariable weight = graph.var("weight", new OneInitScheme('c'), DataType.DOUBLE, 1, 1);
        SDVariable prediction = graph.placeHolder("x", DataType.DOUBLE, 1, 1).mmul(weight);
        SDVariable label = graph.placeHolder("y", DataType.DOUBLE, 1, 1);
        graph.loss().meanSquaredError("error", label, prediction, null).mul("doubled", 2);
        graph.math().square(prediction).mean("mean");
        String[] names = losses.split(" ");
        graph.setLossVariables(names);
        graph.setTrainingConfig(TrainingConfig.builder().updater(new Sgd(0.1))
                .dataSetFeatureMapping("x").dataSetLabelMapping("y").build());
        DataSet batch = new DataSet(Nd4j.ones(DataType.DOUBLE, 1, 1), Nd4j.zeros(DataType.DOUBLE, 1, 1));
        for (int step = 0; step < 4; step++) {
            History history = graph.fit(new SingletonMultiDataSetIterator(batch.toMultiDataSet()), 1);
            assertEquals(Math.pow(shrinkage, 2 * step), history.lossCurve().lastMeanLoss(names[0]), 1e-6);
            assertEquals(Math.pow(shrinkage, step + 1), weight.getArr().getDouble(0), TOLERANCE);
            // A graph that has given an output is trained on a plan.
            graph.output(Map.of("x", batch.getFeatures()), "mean");
        }
    }
}
