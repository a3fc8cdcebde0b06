package dev.nd4jrust.examples;

import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Trains DL4J's LSTM to predict the next character of a sentence, and has it recite the sentence from its first. */
public final class LstmRecital {
    /** What follows "the " differs each time, so the network needs its memory. */
    private static final String SENTENCE = "the quick brown fox jumps over the lazy dog, and the dog sleeps on.";
    private static final int ASCII_CHARACTERS = 128;
    private static final int UNITS = 64;
    private static final int STEPS = 200;

    private LstmRecital() {
    }

    /** Takes no arguments. */
    public static void main(String[] args) {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.02))
                .list()
                .layer(new LSTM.Builder().nIn(ASCII_CHARACTERS).nOut(UNITS).activation(Activation.TANH).build())
                .layer(new RnnOutputLayer.Builder(LossFunction.MCXENT).nIn(UNITS).nOut(ASCII_CHARACTERS)
                        .activation(Activation.SOFTMAX).build())
                .build());
        network.init();

        DataSet pairs = new DataSet(oneHot(SENTENCE.substring(0, SENTENCE.length() - 1)),
                oneHot(SENTENCE.substring(1)));
        for (int step = 0; step < STEPS; step++) {
            network.fit(pairs);
        }

        StringBuilder recital = new StringBuilder(SENTENCE.substring(0, 1));
        while (recital.length() < SENTENCE.length()) {
            // rnnTimeStep keeps the LSTM's state between calls.
            INDArray probabilities = network.rnnTimeStep(oneHot(recital.substring(recital.length() - 1)));
            recital.append((char) probabilities.argMax().getInt(0));
        }
        System.out.println(recital);
    }

    /** DL4J's sequences have the axes example, feature and time. */
    private static INDArray oneHot(String text) {
        INDArray sequence = Nd4j.zeros(DataType.FLOAT, 1, ASCII_CHARACTERS, text.length());
        for (int time = 0; time < text.length(); time++) {
            sequence.putScalar(0, text.charAt(time), time, 1);
        }
        return sequence;
    }
}
