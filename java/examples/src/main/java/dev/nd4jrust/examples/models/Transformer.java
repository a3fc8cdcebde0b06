package dev.nd4jrust.examples.models;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.nd4j.autodiff.listeners.records.History;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.adapter.SingletonMultiDataSetIterator;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** A transformer encoder in SameDiff that classifies a sequence of vectors by their mean encoding. */
final class Transformer implements Model {
    static final int POSITIONS = 32;
    static final int WIDTH = 64;

    private static final int HEADS = 4;
    private static final int HEAD_WIDTH = WIDTH / HEADS;
    private static final int BLOCKS = 2;
    private static final String LOSS = "loss";

    private final SameDiff graph = SameDiff.create();
    private final List<SDVariable> weights = new ArrayList<>();
    private final DataType type;

    Transformer(DataType type) {
        this.type = type;
        Nd4j.getRandom().setSeed(Architecture.SEED);
        SDVariable features = graph.placeHolder("features", type, -1, POSITIONS, WIDTH);
        SDVariable labels = graph.placeHolder("labels", type, -1, Architecture.CLASSES);

        SDVariable tokens = features.add(matrix(POSITIONS, WIDTH)).reshape(-1, WIDTH);
        for (int block = 0; block < BLOCKS; block++) {
            tokens = normalise(tokens.add(attention(tokens)));
            SDVariable hidden = graph.nn().gelu(linear(tokens, WIDTH, 4 * WIDTH));
            tokens = normalise(tokens.add(linear(hidden, 4 * WIDTH, WIDTH)));
        }
        SDVariable logits = linear(tokens.reshape(-1, POSITIONS, WIDTH).mean(1), WIDTH, Architecture.CLASSES);
        SDVariable probabilities = graph.nn().softmax("probabilities", logits, 1);
        SDVariable losses = graph.math().log(probabilities).mul(labels).sum(1).neg();
        graph.setLossVariables(losses.mean(LOSS));
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Adam(Architecture.LEARNING_RATE))
                .dataSetFeatureMapping("features")
                .dataSetLabelMapping("labels")
                // On nd4j-native, fit reports 0 for a loss that neither a gradient nor an evaluation needs.
                .trainEvaluation(LOSS, 0)
                .build());
    }

    @Override
    public double train(DataSet batch) {
        History history = graph.fit(new SingletonMultiDataSetIterator(batch.toMultiDataSet()), 1);
        return history.lossCurve().lastMeanLoss(LOSS);
    }

    @Override
    public INDArray infer(INDArray features) {
        return graph.outputSingle(Map.of("features", features), "probabilities");
    }

    @Override
    public List<INDArray> weights() {
        return weights.stream().map(SDVariable::getArr).collect(Collectors.toList());
    }

    private SDVariable attention(SDVariable tokens) {
        SDVariable queries = projectToHeads(tokens);
        SDVariable keys = projectToHeads(tokens);
        SDVariable values = projectToHeads(tokens);
        SDVariable scores = graph.mmul(queries, keys, false, true, false).mul(1 / Math.sqrt(HEAD_WIDTH));
        SDVariable mixed = graph.mmul(graph.nn().softmax(scores, 3), values);
        return linear(mixed.permute(0, 2, 1, 3).reshape(-1, WIDTH), WIDTH, WIDTH);
    }

    private SDVariable projectToHeads(SDVariable tokens) {
        return tokens.mmul(matrix(WIDTH, WIDTH)).reshape(-1, POSITIONS, HEADS, HEAD_WIDTH).permute(0, 2, 1, 3);
    }

    private SDVariable linear(SDVariable input, int inputs, int outputs) {
        return input.mmul(matrix(inputs, outputs)).add(learnt(Nd4j.zeros(type, outputs)));
    }

    private SDVariable normalise(SDVariable tokens) {
        SDVariable gain = graph.var(Nd4j.ones(type, WIDTH));
        SDVariable bias = graph.var(Nd4j.zeros(type, WIDTH));
        return graph.nn().layerNorm(tokens, gain, bias, true, 1);
    }

    private SDVariable matrix(int rows, int columns) {
        return learnt(Nd4j.randn(type, rows, columns).divi(Math.sqrt(rows)));
    }

    private SDVariable learnt(INDArray initial) {
        SDVariable variable = graph.var(initial);
        weights.add(variable);
        return variable;
    }
}
