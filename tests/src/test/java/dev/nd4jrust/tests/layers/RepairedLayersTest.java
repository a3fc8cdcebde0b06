package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LearnedSelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.RecurrentAttentionLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.SelfAttentionLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Layers that give wrong gradients on nd4j-native, or throw there. */
final class RepairedLayersTest {
    private static final double STEP = 1e-6;

    static Stream<Layer> layers() {
        return Stream.of(
                new SelfAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build(),
                new LearnedSelfAttentionLayer.Builder().nOut(4).nHeads(2).nQueries(3).projectInput(true).build(),
                new RecurrentAttentionLayer.Builder().nOut(4).nHeads(2).projectInput(true).build(),
                new SimpleRnn.Builder().nOut(4).hasLayerNorm(true).build());
    }

    private static MultiLayerNetwork network(Layer layer) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1).dataType(DataType.DOUBLE).activation(Activation.TANH).weightInit(WeightInit.XAVIER)
                .updater(new NoOp())
                .list(new SimpleRnn.Builder().nOut(3).build(), layer,
                        new RnnOutputLayer.Builder(LossFunction.MSE).nOut(2).activation(Activation.IDENTITY).build())
                .setInputType(InputType.recurrent(2, 3))
                .build());
        network.init();
        return network;
    }

    private static DataSet sequences() {
        Nd4j.getRandom().setSeed(2);
        return new DataSet(Nd4j.rand(DataType.DOUBLE, 2, 2, 3), Nd4j.rand(DataType.DOUBLE, 2, 2, 3));
    }

    @ParameterizedTest
    @MethodSource("layers")
    void theGradientIsTheDerivativeOfTheScore(Layer layer) {
        MultiLayerNetwork network = network(layer);
        DataSet data = sequences();
        network.setInput(data.getFeatures());
        network.setLabels(data.getLabels());
        network.computeGradientAndScore();
        double[] gradient = network.getFlattenedGradients().div(data.numExamples()).ravel().toDoubleVector();
        INDArray parameters = network.params();
        for (int k = 0; k < gradient.length; k += 3) {
            double original = parameters.getDouble(k);
            parameters.putScalar(k, original + STEP);
            double above = network.score(data);
            parameters.putScalar(k, original - STEP);
            double below = network.score(data);
            parameters.putScalar(k, original);
            assertEquals((above - below) / (2 * STEP), gradient[k], 1e-6, "parameter " + k);
        }
    }
}
