package dev.nd4jrust.examples;

import java.util.Map;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Builds a small network in SameDiff, and trains it to tell two interleaved spirals apart. */
public final class SameDiffSpirals {
    private static final int POINTS_PER_SPIRAL = 200;
    private static final int UNITS = 32;
    private static final int STEPS = 400;

    private SameDiffSpirals() {
    }

    /** Takes no arguments. */
    public static void main(String[] args) {
        Nd4j.getRandom().setSeed(1);
        SameDiff graph = SameDiff.create();
        SDVariable points = graph.placeHolder("points", DataType.FLOAT, -1, 2);
        SDVariable labels = graph.placeHolder("labels", DataType.FLOAT, -1, 2);
        SDVariable first = graph.nn().tanh(dense(graph, points, 2, UNITS));
        SDVariable second = graph.nn().tanh(dense(graph, first, UNITS, UNITS));
        SDVariable logits = dense(graph, second, UNITS, 2).rename("logits");
        graph.loss().softmaxCrossEntropy(labels, logits, null);
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(0.02))
                .dataSetFeatureMapping("points")
                .dataSetLabelMapping("labels")
                .build());

        // SameDiff itself prints a line for each op that it differentiates.
        DataSet training = spirals();
        for (int step = 0; step < STEPS; step++) {
            graph.fit(training);
        }

        DataSet fresh = spirals();
        Evaluation evaluation = new Evaluation();
        evaluation.eval(fresh.getLabels(), graph.outputSingle(Map.of("points", fresh.getFeatures()), "logits"));
        System.out.printf("Accuracy: %.1f%% on %d new points%n", 100 * evaluation.accuracy(), fresh.numExamples());
    }

    private static SDVariable dense(SameDiff graph, SDVariable input, int inputs, int outputs) {
        SDVariable weights = graph.var(Nd4j.randn(DataType.FLOAT, inputs, outputs).divi(Math.sqrt(inputs)));
        SDVariable bias = graph.var(Nd4j.zeros(DataType.FLOAT, outputs));
        return graph.nn().linear(input, weights, bias);
    }

    /** Draws points on a spiral of one and a half turns, and on its reflection through the origin. */
    private static DataSet spirals() {
        INDArray angles = Nd4j.rand(DataType.FLOAT, POINTS_PER_SPIRAL, 1).muli(3 * Math.PI).addi(1);
        INDArray spiral = Nd4j.hstack(Transforms.cos(angles), Transforms.sin(angles)).muliColumnVector(angles.div(4));
        INDArray labels = Nd4j.eye(2).repeat(0, POINTS_PER_SPIRAL);
        return new DataSet(Nd4j.vstack(spiral, spiral.neg()), labels);
    }
}
