package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.CacheMode;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.Convolution3D;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.Deconvolution2D;
import org.deeplearning4j.nn.conf.layers.DepthwiseConvolution2D;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.conf.layers.SeparableConvolution2D;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.conf.weightnoise.WeightNoise;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's convolution layers, fused against plain. The layer under test comes second, so its input gradient counts. */
final class FusedConvolutionTest {
    private static final int CHANNELS = 4;
    /** The height and the width, and the input's channels, so that one batch serves both formats. */
    private static final int SIDE = 7;

    @ParameterizedTest
    @CsvSource({"DOUBLE, NCHW, Same, RELU", "DOUBLE, NHWC, Truncate, IDENTITY", "FLOAT, NCHW, Truncate, IDENTITY",
        "FLOAT, NHWC, Same, TANH", "HALF, NCHW, Same, TANH"})
    void onImages(DataType type, CNN2DFormat format, ConvolutionMode mode, Activation activation) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> second(Twins.settings(type), format,
                convolution().stride(2, 1).dilation(1, 2).convolutionMode(mode).activation(activation).build()));
        Twins.assertTrainAlike(twins, images(type, 4), images(type, 1), images(type, 5));
        assertNull(twins.plain().getLayer(1).getHelper());
        assertNotNull(twins.fused().getLayer(1).getHelper());
    }

    @Test
    void wideEnoughForWinograd() {
        Supplier<Layer> wide = () ->
                convolution().kernelSize(3, 3).nOut(32).convolutionMode(ConvolutionMode.Same).build();
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.FLOAT).list()
                .layer(wide.get())
                .layer(wide.get())
                .layer(output())
                .setInputType(InputType.convolutional(16, 16, 1)));
        Twins.assertTrainAlike(twins, examples(DataType.FLOAT, 8, 1, 16, 16));
    }

    @Test
    void paddedAndWithoutBias() {
        assertTrainsAlike(() -> convolution().padding(2, 1).hasBias(false).build());
    }

    @Test
    void frozen() {
        assertTrainsAlike(() -> new FrozenLayer(convolution().nIn(CHANNELS).build()));
        assertTrainsAlike(() -> new FrozenLayerWithBackprop(convolution().nIn(CHANNELS).build()));
    }

    @Test
    void withDropout() {
        assertTrainsAlike(() -> convolution().dropOut(0.7).build());
    }

    @Test
    void withWeightNoise() {
        assertTrainsAlike(() -> convolution().weightNoise(new DropConnect(0.8)).build());
        assertTrainsAlike(() -> convolution().weightNoise(additiveNoise()).build());
    }

    /** Nothing but the backward pass discards the noisy weights when a user supplies the errors. */
    @Test
    void weightNoiseIsDrawnAgainAfterEachBackwardPass() {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(convolution().nIn(SIDE).weightNoise(additiveNoise()).build()));
        for (int step = 0; step < 2; step++) {
            twins.assertAgree("input gradient", network -> {
                network.setInput(images(DataType.DOUBLE, 2).getFeatures());
                INDArray output = network.feedForward(true, false).get(1);
                return network.backpropGradient(output, LayerWorkspaceMgr.noWorkspaces()).getSecond();
            });
        }
    }

    @Test
    void withCachedPreActivationsOrWithoutWorkspaces() {
        Supplier<Layer> layer = () -> convolution().build();
        DataSet data = images(DataType.DOUBLE, 3);
        Twins.assertTrainAlike(Twins.ofLayers(() ->
                second(Twins.settings(DataType.DOUBLE).cacheMode(CacheMode.HOST), CNN2DFormat.NCHW, layer.get())),
                data, images(DataType.DOUBLE, 3));
        Twins.assertTrainAlike(Twins.ofLayers(() -> second(
                Twins.settings(DataType.DOUBLE).trainingWorkspaceMode(WorkspaceMode.NONE), CNN2DFormat.NCHW,
                layer.get())), data, data);
    }

    @Test
    void anActivationThatChangesBetweenThePassesIsReported() {
        MultiLayerNetwork network = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(convolution().nIn(SIDE).activation(Activation.IDENTITY).build())).fused();
        network.setInput(images(DataType.DOUBLE, 2).getFeatures());
        INDArray output = network.feedForward(true, false).get(1);
        ((BaseLayer) network.getLayer(0).conf().getLayer()).setActivationFn(new ActivationTanH());
        assertThrows(ND4JIllegalStateException.class,
                () -> network.backpropGradient(output, LayerWorkspaceMgr.noWorkspaces()));
    }

    @Test
    void layersThatInheritTheHelper() {
        assertTrainsAlike(() -> new Deconvolution2D.Builder(2, 3).stride(2, 1).nOut(3).build());
        assertTrainsAlike(() -> new DepthwiseConvolution2D.Builder(2, 3).depthMultiplier(2).build());
        assertTrainsAlike(() -> new SeparableConvolution2D.Builder(2, 3).depthMultiplier(2).nOut(3).build());
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(new Convolution3D.Builder(2, 2, 2).dataFormat(Convolution3D.DataFormat.NDHWC).nOut(3).build())
                .layer(output())
                .setInputType(InputType.convolutional3D(Convolution3D.DataFormat.NDHWC, 3, 4, 5, 2)));
        Twins.assertTrainAlike(twins, examples(DataType.DOUBLE, 3, 3, 4, 5, 2));
    }

    @ParameterizedTest
    @EnumSource(names = {"Truncate", "Same", "Causal"})
    void onMaskedSequences(ConvolutionMode mode) {
        Supplier<Layer> layer = () -> new Convolution1DLayer.Builder(2).nOut(CHANNELS).convolutionMode(mode)
                .helperAllowFallback(false).build();
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(layer.get())
                .layer(layer.get())
                .layer(new GlobalPoolingLayer(PoolingType.AVG))
                .layer(output())
                .setInputType(InputType.recurrent(3, SIDE)));
        DataSet masked = examples(DataType.DOUBLE, 2, 3, SIDE);
        masked.setFeaturesMaskArray(Nd4j.ones(DataType.DOUBLE, 2, SIDE).putScalar(1, SIDE - 1, 0));
        Twins.assertTrainAlike(twins, examples(DataType.DOUBLE, 2, 3, SIDE), masked);
    }

    @Test
    void onMaskedImages() {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(convolution().convolutionMode(ConvolutionMode.Same).build())
                .layer(convolution().convolutionMode(ConvolutionMode.Same).build())
                .layer(new GlobalPoolingLayer(PoolingType.AVG))
                .layer(output())
                .setInputType(InputType.convolutional(SIDE, SIDE, SIDE)));
        DataSet masked = images(DataType.DOUBLE, 2);
        masked.setFeaturesMaskArray(Nd4j.ones(DataType.DOUBLE, 2, 1, 1, SIDE).putScalar(1, 0, 0, SIDE - 1, 0));
        Twins.assertTrainAlike(twins, masked);
    }

    @Test
    void inAGraphWithASkipConnection() {
        Supplier<Layer> linear = () ->
                convolution().convolutionMode(ConvolutionMode.Same).activation(Activation.IDENTITY).build();
        Twins<ComputationGraph> twins = Twins.of(() -> new ComputationGraph(Twins.settings(DataType.DOUBLE)
                .graphBuilder()
                .addInputs("image")
                .setInputTypes(InputType.convolutional(SIDE, SIDE, SIDE))
                .addLayer("first", linear.get(), "image")
                .addLayer("second", linear.get(), "first")
                .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "first", "second")
                .addLayer("output", output(), "sum")
                .setOutputs("output")
                .build()));
        twins.assertAgree("updates", graph -> {
            INDArray start = graph.params().dup();
            graph.fit(images(DataType.DOUBLE, 4));
            graph.fit(images(DataType.DOUBLE, 3));
            return graph.params().sub(start);
        });
        assertNotNull(twins.fused().getLayer("second").getHelper());
    }

    private static void assertTrainsAlike(Supplier<Layer> layer) {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> second(Twins.settings(DataType.DOUBLE), CNN2DFormat.NCHW, layer.get()));
        Twins.assertTrainAlike(twins, images(DataType.DOUBLE, 4), images(DataType.DOUBLE, 3));
    }

    private static NeuralNetConfiguration.ListBuilder second(NeuralNetConfiguration.Builder settings,
            CNN2DFormat format, Layer layer) {
        return settings.list()
                .layer(convolution().dataFormat(format).build())
                .layer(layer)
                .layer(output())
                .setInputType(InputType.convolutional(SIDE, SIDE, SIDE, format));
    }

    private static ConvolutionLayer.Builder convolution() {
        return new ConvolutionLayer.Builder(3, 2).nOut(CHANNELS).helperAllowFallback(false);
    }

    private static WeightNoise additiveNoise() {
        return new WeightNoise(new NormalDistribution(0, 0.1), true, true);
    }

    private static Layer output() {
        return new OutputLayer.Builder(LossFunction.MSE).nOut(2).activation(Activation.IDENTITY).build();
    }

    private static DataSet images(DataType type, int batch) {
        return examples(type, batch, SIDE, SIDE, SIDE);
    }

    private static DataSet examples(DataType type, long... shape) {
        return new DataSet(Nd4j.randn(type, shape), Nd4j.randn(type, shape[0], 2));
    }
}
