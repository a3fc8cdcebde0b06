package dev.nd4jrust.tests.parallel;

import dev.nd4jrust.examples.models.Architecture;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.IUpdater;

/** Seeded networks with the two fused layers that keep state between calls, which threads must not mix up. */
enum SmallNetwork {
    CONVOLUTIONAL(Architecture.LENET),
    RECURRENT(Architecture.LSTM);

    private final Architecture sameInputs;

    SmallNetwork(Architecture sameInputs) {
        this.sameInputs = sameInputs;
    }

    MultiLayerNetwork create(IUpdater updater) {
        NeuralNetConfiguration.ListBuilder layers =
                new NeuralNetConfiguration.Builder().seed(1).activation(Activation.TANH).updater(updater).list();
        if (this == CONVOLUTIONAL) {
            layers.layer(new ConvolutionLayer.Builder(5, 5).nOut(4).build())
                    .layer(new SubsamplingLayer.Builder().kernelSize(3, 3).stride(3, 3).build())
                    .setInputType(InputType.convolutionalFlat(28, 28, 1));
        } else {
            layers.layer(new LastTimeStep(new LSTM.Builder().nOut(12).build())).setInputType(InputType.recurrent(32));
        }
        layers.layer(new OutputLayer.Builder().nOut(10).activation(Activation.SOFTMAX).build());
        MultiLayerNetwork network = new MultiLayerNetwork(layers.build());
        network.init();
        return network;
    }

    List<DataSet> batches(int count, int size) {
        Random random = new Random(1);
        List<DataSet> batches = new ArrayList<>();
        for (int batch = 0; batch < count; batch++) {
            batches.add(sameInputs.randomBatch(DataType.FLOAT, size, random));
        }
        return batches;
    }
}
