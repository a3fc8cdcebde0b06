package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.BackpropType;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.WorkspaceMode;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayerWithBackprop;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationELU;
import org.nd4j.linalg.activations.impl.ActivationHardSigmoid;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationLReLU;
import org.nd4j.linalg.activations.impl.ActivationReLU;
import org.nd4j.linalg.activations.impl.ActivationSigmoid;
import org.nd4j.linalg.activations.impl.ActivationSoftPlus;
import org.nd4j.linalg.activations.impl.ActivationSoftSign;
import org.nd4j.linalg.activations.impl.ActivationSwish;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** DL4J's LSTM layer, fused against plain. */
final class FusedLstmTest {
    private static final int FEATURES = 3;
    private static final int UNITS = 5;
    private static final int STEPS = 7;

    @ParameterizedTest
    @EnumSource(names = {"DOUBLE", "FLOAT", "HALF"})
    void trainsOnBatchesOfChangingShapes(DataType type) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> around(lstm().build(), type, RNNFormat.NCW));
        Twins.assertTrainAlike(twins,
                batch(type, 4, STEPS), batch(type, STEPS, 4), batch(type, 1, 1), batch(type, 9, 8));
        assertNull(twins.plain().getLayer(1).getHelper());
        assertFused(true, twins.fused().getLayer(1));
    }

    static Stream<IActivation> knownActivations() {
        return Stream.of(new ActivationIdentity(), new ActivationReLU(), new ActivationLReLU(0.3),
                new ActivationSigmoid(), new ActivationHardSigmoid(), new ActivationSoftSign(),
                new ActivationSoftPlus());
    }

    @ParameterizedTest
    @MethodSource("knownActivations")
    void fusesKnownActivations(IActivation activation) {
        assertFused(true, assertTrainsAlike(() -> lstm().activation(activation).build()));
        assertFused(true, assertTrainsAlike(() -> lstm().gateActivationFunction(activation).build()));
    }

    static Stream<IActivation> otherActivations() {
        return Stream.of(new ActivationSwish(), new ActivationELU(0.5), new ActivationReLU(0.2, null, null));
    }

    @ParameterizedTest
    @MethodSource("otherActivations")
    void leavesOtherActivationsToThePlainLayer(IActivation activation) {
        assertFused(false, assertTrainsAlike(() -> lstm().activation(activation).build()));
    }

    @Test
    void frozen() {
        assertTrainsAlike(() -> new FrozenLayer(lstm().build()));
        assertTrainsAlike(() -> new FrozenLayerWithBackprop(lstm().build()));
    }

    @Test
    void weightNoise() {
        assertFused(true, assertTrainsAlike(() -> lstm().weightNoise(new DropConnect(0.7)).build()));
    }

    @ParameterizedTest
    @EnumSource
    void dropoutDrawsTheSameMasks(RNNFormat format) {
        Twins<MultiLayerNetwork> twins =
                Twins.ofLayers(() -> around(lstm().dataFormat(format).dropOut(0.6).build(), DataType.DOUBLE, format));
        Twins.assertTrainAlike(twins, batch(DataType.DOUBLE, FEATURES, FEATURES));
    }

    @ParameterizedTest
    @EnumSource
    void bidirectional(Bidirectional.Mode mode) {
        assertTrainsAlike(() -> new Bidirectional(mode, lstm().build()));
    }

    @ParameterizedTest
    @CsvSource({"3, 3", "4, 2", "2, 5", "5, 1"})
    void truncatedThroughTime(int forwardLength, int backwardLength) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> {
            NeuralNetConfiguration.ListBuilder layers = around(lstm().build(), DataType.DOUBLE, RNNFormat.NCW);
            layers.backpropType(BackpropType.TruncatedBPTT);
            layers.tBPTTForwardLength(forwardLength).tBPTTBackwardLength(backwardLength);
            return layers;
        });
        Twins.assertTrainAlike(twins, masked(batch(DataType.DOUBLE, 4, STEPS)), batch(DataType.DOUBLE, 3, STEPS + 2));
    }

    @Test
    void stepsThroughTimeOneCallAtATime() {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> around(lstm().build(), DataType.DOUBLE, RNNFormat.NCW));
        for (long[] shape : List.of(new long[] {2, FEATURES}, new long[] {2, FEATURES, 6}, new long[] {2, FEATURES})) {
            twins.assertAgree("step", network -> network.rnnTimeStep(Nd4j.randn(DataType.DOUBLE, shape)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ENABLED", "NONE"})
    void inAGraph(WorkspaceMode workspaces) {
        Twins<ComputationGraph> twins = Twins.of(() -> new ComputationGraph(Twins.settings(DataType.DOUBLE)
                .trainingWorkspaceMode(workspaces).inferenceWorkspaceMode(workspaces).graphBuilder()
                .addInputs("in").setInputTypes(InputType.recurrent(FEATURES))
                .addLayer("left", lstm().build(), "in")
                .addLayer("right", lstm().build(), "left")
                .addVertex("both", new MergeVertex(), "left", "right")
                .addLayer("last", new LastTimeStep(lstm().build()), "both")
                .addLayer("out", new OutputLayer.Builder(LossFunction.MSE).nOut(2).build(), "last")
                .setOutputs("out").build()));
        DataSet sequences = masked(batch(DataType.DOUBLE, 4, STEPS));
        DataSet data = new DataSet(sequences.getFeatures(), Nd4j.randn(DataType.DOUBLE, 4, 2),
                sequences.getFeaturesMaskArray(), null);
        twins.assertAgree("updates", graph -> {
            INDArray start = graph.params().dup();
            for (int repeat = 0; repeat < 3; repeat++) {
                graph.fit(data.copy());
            }
            return graph.params().sub(start);
        });
    }

    @Test
    void theBackwardPassSeesWhatChangedSinceTheForwardPass() {
        List<Consumer<Layer>> changes = List.of(
                layer -> layer.getParam("W").putScalar(1, 0.75),
                layer -> layer.getParam("RW").putScalar(2, 0.75),
                layer -> layer.getParam("b").putScalar(3, 0.75),
                layer -> layer.input().putScalar(4, 0.75),
                layer -> layer.setMaskArray(Nd4j.ones(DataType.DOUBLE, 4, STEPS).putScalar(1, 0)),
                layer -> layer.backpropGradient(Nd4j.ones(DataType.DOUBLE, 4, UNITS, STEPS),
                        LayerWorkspaceMgr.noWorkspaces()));
        for (Consumer<Layer> change : changes) {
            Twins.ofLayers(() -> around(lstm().build(), DataType.DOUBLE, RNNFormat.NCW)).assertAgree("dx", network -> {
                network.initGradientsView();
                Layer layer = network.getLayer(0);
                layer.activate(Nd4j.randn(DataType.DOUBLE, 4, FEATURES, STEPS), true, LayerWorkspaceMgr.noWorkspaces());
                change.accept(layer);
                INDArray dy = Nd4j.randn(DataType.DOUBLE, 4, UNITS, STEPS);
                return layer.backpropGradient(dy, LayerWorkspaceMgr.noWorkspaces()).getSecond();
            });
        }
    }

    /** Returns the fused network's layer. */
    private static Layer assertTrainsAlike(Supplier<org.deeplearning4j.nn.conf.layers.Layer> layer) {
        Twins<MultiLayerNetwork> twins = Twins.ofLayers(() -> around(layer.get(), DataType.DOUBLE, RNNFormat.NCW));
        Twins.assertTrainAlike(twins, batch(DataType.DOUBLE, 4, STEPS), masked(batch(DataType.DOUBLE, 4, STEPS)));
        return twins.fused().getLayer(1);
    }

    /** Only a helper that has trained holds a tape. */
    private static void assertFused(boolean expected, Layer layer) {
        assertEquals(expected, !layer.getHelper().helperMemoryUse().isEmpty());
    }

    private static LSTM.Builder lstm() {
        return new LSTM.Builder().nOut(UNITS).helperAllowFallback(false);
    }

    /** The layer comes second, so that the first layer's parameters show its input's gradient. */
    private static NeuralNetConfiguration.ListBuilder around(
            org.deeplearning4j.nn.conf.layers.Layer layer, DataType type, RNNFormat format) {
        return Twins.settings(type).list()
                .layer(lstm().dataFormat(format).build())
                .layer(layer)
                .layer(new RnnOutputLayer.Builder(LossFunction.MSE).nOut(FEATURES).activation(Activation.IDENTITY)
                        .dataFormat(format).build())
                .setInputType(InputType.recurrent(FEATURES, format));
    }

    private static DataSet batch(DataType type, int size, int steps) {
        return new DataSet(Nd4j.randn(type, size, FEATURES, steps), Nd4j.randn(type, size, FEATURES, steps));
    }

    /** Masks a first step, a step in the middle, and two last steps. */
    private static DataSet masked(DataSet data) {
        INDArray mask = Nd4j.ones(DataType.DOUBLE, data.numExamples(), STEPS);
        mask.putScalar(0, 0, 0).putScalar(1, 3, 0).putScalar(2, STEPS - 2, 0).putScalar(2, STEPS - 1, 0);
        return new DataSet(data.getFeatures(), data.getLabels(), mask, mask);
    }
}
