package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.function.Function;
import java.util.function.Supplier;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.graph.ElementWiseVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.layers.normalization.LocalResponseNormalizationHelper;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's batch-norm layer, fused against plain. The parameters that are compared include the running statistics. */
final class FusedBatchNormTest {
    private static final int CHANNELS = 4;
    /** The height and the width, and the input's channels, so that one batch serves both formats. */
    private static final int SIDE = 3;

    @ParameterizedTest
    @CsvSource({"DOUBLE, NCHW, true", "DOUBLE, NHWC, false", "FLOAT, NHWC, true", "HALF, NCHW, true"})
    void onImages(DataType type, CNN2DFormat format, boolean logDeviation) {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> afterConvolution(norm().useLogStd(logDeviation).build(), type, format));
        Twins.assertTrainAlike(twins, images(type, 4), images(type, 1), images(type, 5));
        assertNull(twins.plain().getLayer(1).getHelper());
        assertNotNull(twins.fused().getLayer(1).getHelper());
    }

    @ParameterizedTest
    @CsvSource({"NCHW, 6", "NHWC, 6", "NHWC, 1"})
    void onMatrices(CNN2DFormat format, int width) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> Twins.settings(DataType.DOUBLE).list()
                .layer(new DenseLayer.Builder().nOut(width).build())
                .layer(norm().dataFormat(format).build())
                .layer(output())
                .setInputType(InputType.feedForward(SIDE)));
        DataSet data = new DataSet(Nd4j.randn(DataType.DOUBLE, 5, SIDE), Nd4j.randn(DataType.DOUBLE, 5, 2));
        Twins.assertTrainAlike(twins, data, data);
    }

    @Test
    void frozen() {
        assertTrainsAlike(() -> new FrozenLayer(norm().nIn(CHANNELS).nOut(CHANNELS).build()));
    }

    /** In a workspace, the plain layer would read a deviation that has gone out of scope. */
    @Test
    void frozenWithBackprop() {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> afterConvolution(
                new FrozenLayerWithBackprop(norm().nIn(CHANNELS).nOut(CHANNELS).build()), DataType.DOUBLE,
                CNN2DFormat.NCHW));
        twins.plain().getLayerWiseConfigurations().setTrainingWorkspaceMode(WorkspaceMode.NONE);
        Twins.assertTrainAlike(twins, images(DataType.DOUBLE, 4), images(DataType.DOUBLE, 3));
    }

    @Test
    void lockedGammaAndBetaAreLeftToThePlainLayer() {
        assertNull(assertTrainsAlike(() -> norm().lockGammaBeta(true).gamma(2).beta(0.5).build()).getHelper());
    }

    @ParameterizedTest
    @EnumSource
    void localResponseIsFusedOnceItHasSeenTheFormat(CNN2DFormat format) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> afterConvolution(
                new LocalResponseNormalization.Builder().n(3).alpha(0.1).build(), DataType.DOUBLE, format));
        Twins.assertTrainAlike(twins, images(DataType.DOUBLE, 4));

        // With only ones, a channel's sum of squares counts its neighbours.
        var helper = (LocalResponseNormalizationHelper) twins.fused().getLayer(1).getHelper();
        INDArray y = helper.activate(Nd4j.ones(1, 3, 3, 3), false, 0, 3, 1, 1, LayerWorkspaceMgr.noWorkspaces());
        assertEquals(format == CNN2DFormat.NCHW ? 1.0 / 3 : 1.0 / 2, y.getDouble(0, 1, 0, 0), 1e-6);
    }

    @Test
    void aBackwardPassAfterInferenceUsesTheRunningStatistics() {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> afterConvolution(norm().build(), DataType.DOUBLE, CNN2DFormat.NCHW));
        twins.assertAgree("gradients", network -> {
            network.fit(images(DataType.DOUBLE, 4));
            INDArray dx = backward(network, Nd4j.randn(DataType.DOUBLE, 2, CHANNELS, SIDE, SIDE), false);
            return Nd4j.toFlattened(dx, network.getLayer(1).getGradientsViewArray());
        });
    }

    /** DL4J takes a sequence for one image whose channels are the examples, and cannot train on it or on volumes. */
    @Test
    void otherRanksBehaveAsInThePlainLayer() {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> afterConvolution(norm().build(), DataType.DOUBLE, CNN2DFormat.NCHW));
        twins.assertAgree("sequence", network -> network.getLayer(1)
                .activate(Nd4j.randn(DataType.DOUBLE, CHANNELS, 2, 5), true, LayerWorkspaceMgr.noWorkspaces()));
        for (long[] shape : new long[][] {{CHANNELS, 2, 5}, {2, CHANNELS, 2, 2, 2}}) {
            Function<MultiLayerNetwork, String> failure = network -> assertThrows(IllegalStateException.class,
                    () -> backward(network, Nd4j.randn(DataType.DOUBLE, shape), true)).getMessage();
            assertEquals(failure.apply(twins.plain()), failure.apply(twins.fused()));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ENABLED", "NONE"})
    void inAResidualGraphWithDropout(WorkspaceMode workspaces) {
        Twins<ComputationGraph> twins = Twins.of(() -> new ComputationGraph(Twins.settings(DataType.DOUBLE)
                .trainingWorkspaceMode(workspaces).inferenceWorkspaceMode(workspaces).graphBuilder()
                .addInputs("in").setInputTypes(InputType.convolutional(SIDE, SIDE, SIDE))
                .addLayer("stem", convolution().build(), "in")
                .addLayer("first", norm().build(), "stem")
                .addLayer("inner", convolution().dropOut(0.7).build(), "first")
                .addLayer("second", norm().build(), "inner")
                .addVertex("sum", new ElementWiseVertex(ElementWiseVertex.Op.Add), "first", "second")
                .addLayer("out", output(), "sum")
                .setOutputs("out").build()));
        DataSet data = images(DataType.DOUBLE, 4);
        twins.assertAgree("updates", graph -> {
            INDArray start = graph.params().dup();
            for (int repeat = 0; repeat < 3; repeat++) {
                graph.fit(data.copy());
            }
            return graph.params().sub(start);
        });
        twins.assertAgree("outputs", graph -> graph.outputSingle(data.getFeatures()));
    }

    private static INDArray backward(MultiLayerNetwork network, INDArray x, boolean training) {
        network.initGradientsView();
        network.getLayer(1).activate(x, training, LayerWorkspaceMgr.noWorkspaces());
        INDArray dy = Nd4j.randn(DataType.DOUBLE, x.shape());
        return network.getLayer(1).backpropGradient(dy, LayerWorkspaceMgr.noWorkspaces()).getSecond();
    }

    /** Returns the fused network's layer. */
    private static org.deeplearning4j.nn.api.Layer assertTrainsAlike(Supplier<Layer> layer) {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> afterConvolution(layer.get(), DataType.DOUBLE, CNN2DFormat.NCHW));
        Twins.assertTrainAlike(twins, images(DataType.DOUBLE, 4), images(DataType.DOUBLE, 3));
        return twins.fused().getLayer(1);
    }

    private static BatchNormalization.Builder norm() {
        return new BatchNormalization.Builder().helperAllowFallback(false);
    }

    private static ConvolutionLayer.Builder convolution() {
        return new ConvolutionLayer.Builder(1, 1).nOut(CHANNELS).helperAllowFallback(false);
    }

    private static Layer output() {
        return new OutputLayer.Builder(LossFunction.MSE).nOut(2).activation(Activation.IDENTITY).build();
    }

    /** The layer comes second, so that the first layer's parameters show its input's gradient. */
    private static NeuralNetConfiguration.ListBuilder afterConvolution(Layer layer, DataType type, CNN2DFormat format) {
        return Twins.settings(type).list()
                .layer(convolution().dataFormat(format).build())
                .layer(layer)
                .layer(output())
                .setInputType(InputType.convolutional(SIDE, SIDE, SIDE, format));
    }

    private static DataSet images(DataType type, int size) {
        return new DataSet(Nd4j.randn(type, size, SIDE, SIDE, SIDE), Nd4j.randn(type, size, 2));
    }
}
