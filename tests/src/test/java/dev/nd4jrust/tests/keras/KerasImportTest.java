package dev.nd4jrust.tests.keras;

import static dev.nd4jrust.tests.reference.Agreement.assertAgree;

import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.modelimport.keras.KerasModelImport;
import org.deeplearning4j.nn.modelimport.keras.exceptions.InvalidKerasConfigurationException;
import org.deeplearning4j.nn.modelimport.keras.exceptions.UnsupportedKerasConfigurationException;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.common.io.ClassPathResource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Imports the models that tests/keras/make_models.py saved with Keras 2. */
@DisabledOnOs(value = OS.MAC, architectures = "aarch64", disabledReason = "DL4J's HDF5 has no library for it")
final class KerasImportTest {
    private static final int STEPS = 3;

    private static File file(String name) {
        try {
            return new ClassPathResource(name, KerasImportTest.class).getFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static INDArray array(String model, String part) {
        return Nd4j.createFromNpyFile(file(model + "-" + part + ".npy"));
    }

    private static ComputationGraph load(String model) {
        String path = file(model + ".h5").getPath();
        try {
            if (model.equals("functional")) {
                return KerasModelImport.importKerasModelAndWeights(path);
            }
            MultiLayerNetwork network = KerasModelImport.importKerasSequentialModelAndWeights(path);
            return network.toComputationGraph();
        } catch (IOException | InvalidKerasConfigurationException | UnsupportedKerasConfigurationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static INDArray[] inputs(String model, ComputationGraph graph) {
        INDArray[] inputs = new INDArray[graph.getNumInputArrays()];
        Arrays.setAll(inputs, index -> array(model, "input" + index));
        return inputs;
    }

    @ParameterizedTest
    @ValueSource(strings = {"dense", "convolutional", "recurrent", "functional"})
    void givesTheOutputsOfKerasAndOfNd4jNative(String model) {
        Reference.Task<Values> task = () -> {
            ComputationGraph graph = load(model);
            return Values.of(graph.outputSingle(inputs(model, graph)));
        };
        Values actual = task.run();
        assertAgree("against Keras", Values.of(array(model, "output")), actual);
        assertAgree("against nd4j-native", Reference.call(task), actual);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dense", "convolutional", "recurrent", "functional"})
    void trainsOnAsKerasDoes(String model) {
        ComputationGraph graph = load(model);
        INDArray[] inputs = inputs(model, graph);
        INDArray[] labels = {Nd4j.eye(4).getRows(0, 1, 2)};
        for (int step = 0; step < STEPS; step++) {
            graph.fit(inputs, labels);
        }
        assertAgree("after training", Values.of(array(model, "trained")), Values.of(graph.outputSingle(inputs)));
    }
}
