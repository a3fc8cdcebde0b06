package dev.nd4jrust.examples.models;

import org.deeplearning4j.nn.conf.ComputationGraphConfiguration.GraphBuilder;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The DL4J models of {@link Architecture}. */
final class Networks {
    private static final int RESIDUAL_BLOCKS = 3;
    private static final int RESIDUAL_CHANNELS = 32;

    private Networks() {
    }

    static Model mlp(DataType type) {
        return stack(type, InputType.feedForward(784), dense(512), dense(256), classifier());
    }

    static Model leNet(DataType type) {
        return stack(type, InputType.convolutionalFlat(28, 28, 1),
                new ConvolutionLayer.Builder(5, 5).nOut(20).activation(Activation.RELU).build(),
                maxPooling(),
                new ConvolutionLayer.Builder(5, 5).nOut(50).activation(Activation.RELU).build(),
                maxPooling(),
                dense(500),
                classifier());
    }

    static Model lstm(DataType type) {
        return stack(type, InputType.recurrent(32), recurrent(128), new LastTimeStep(recurrent(128)), classifier());
    }

    static Model residual(DataType type) {
        GraphBuilder graph = settings(type).graphBuilder()
                .addInputs("image")
                .setInputTypes(InputType.convolutional(32, 32, 3));
        String trunk = addRelu(graph, addNormalisedConvolution(graph, "stem", "image"));
        for (int block = 0; block < RESIDUAL_BLOCKS; block++) {
            String name = "block" + block;
            String first = addRelu(graph, addNormalisedConvolution(graph, name + "a", trunk));
            String second = addNormalisedConvolution(graph, name + "b", first);
            graph.addVertex(name, new ElementWiseVertex(ElementWiseVertex.Op.Add), trunk, second);
            trunk = addRelu(graph, name);
        }
        graph.addLayer("pooled", new GlobalPoolingLayer.Builder(PoolingType.AVG).build(), trunk)
                .addLayer("classes", classifier(), "pooled")
                .setOutputs("classes");
        return Model.of(new ComputationGraph(graph.build()));
    }

    private static String addNormalisedConvolution(GraphBuilder graph, String name, String input) {
        Layer convolution = new ConvolutionLayer.Builder(3, 3)
                .nOut(RESIDUAL_CHANNELS)
                .convolutionMode(ConvolutionMode.Same)
                .hasBias(false)
                .build();
        graph.addLayer(name + "-convolution", convolution, input);
        graph.addLayer(name, new BatchNormalization(), name + "-convolution");
        return name;
    }

    private static String addRelu(GraphBuilder graph, String input) {
        graph.addLayer(input + "-relu", new ActivationLayer(Activation.RELU), input);
        return input + "-relu";
    }

    private static Model stack(DataType type, InputType input, Layer... layers) {
        return Model.of(new MultiLayerNetwork(settings(type).list(layers).setInputType(input).build()));
    }

    private static NeuralNetConfiguration.Builder settings(DataType type) {
        return new NeuralNetConfiguration.Builder()
                .seed(Architecture.SEED)
                .dataType(type)
                .weightInit(WeightInit.XAVIER)
                .activation(Activation.IDENTITY)
                .updater(new Adam(Architecture.LEARNING_RATE));
    }

    private static Layer dense(int units) {
        return new DenseLayer.Builder().nOut(units).activation(Activation.RELU).build();
    }

    private static Layer recurrent(int units) {
        return new LSTM.Builder().nOut(units).activation(Activation.TANH).build();
    }

    private static Layer maxPooling() {
        return new SubsamplingLayer.Builder(PoolingType.MAX).kernelSize(2, 2).stride(2, 2).build();
    }

    private static Layer classifier() {
        return new OutputLayer.Builder(LossFunction.MCXENT)
                .nOut(Architecture.CLASSES)
                .activation(Activation.SOFTMAX)
                .build();
    }
}
