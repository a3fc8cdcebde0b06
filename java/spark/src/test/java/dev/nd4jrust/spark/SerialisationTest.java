package dev.nd4jrust.spark;

import static dev.nd4jrust.tests.reference.Agreement.assertAgree;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.ServingJvm;
import dev.nd4jrust.tests.reference.Values;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.LocalResponseNormalization;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.SubsamplingLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import scala.reflect.ClassTag;

/** What Java's and Kryo's serialisation bring back, on this backend and to and from nd4j-native. */
final class SerialisationTest {
    private static ServingJvm reference;

    @BeforeAll
    static void openTheSamePackagesToNd4jNative() {
        String[] flags = ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(flag -> flag.startsWith("--add-opens"))
                .toArray(String[]::new);
        reference = new ServingJvm("nd4j-native", Reference.classPath(), flags);
    }

    /** nd4j-native can neither write nor read strings, or the array that has no shape. */
    private static TreeMap<String, INDArray> portableArrays() {
        TreeMap<String, INDArray> arrays = Samples.arrays();
        arrays.values().removeIf(array -> array.isS() || array.isEmpty() && array.rank() == 0);
        return arrays;
    }

    private static INDArray images() {
        long[] shape = {2, 1, 6, 6};
        return Values.tabulate(DataType.FLOAT, shape, at -> Math.sin(at[0] + at[2] * at[3])).toArray();
    }

    /** Has every layer that is fused, and one step of training behind it, so that each has state to carry. */
    private static MultiLayerNetwork trainedNetwork() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.01))
                .list(new ConvolutionLayer.Builder(3, 3).nOut(4).build(),
                        new BatchNormalization(),
                        new LocalResponseNormalization(),
                        new SubsamplingLayer.Builder().build(),
                        new LSTM.Builder().nOut(3).build(),
                        new OutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.convolutional(6, 6, 1))
                .build());
        network.init();
        network.fit(images(), Nd4j.eye(2));
        return network;
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void everyTypeAndLayoutSurvives(Format format) {
        TreeMap<String, INDArray> arrays = Samples.arrays();
        Map<String, INDArray> copies = format.copy(arrays);
        Samples.assertSame(Samples.valuesOf(arrays), Samples.valuesOf(copies));
        assertEquals('f', copies.get("FLOAT by columns").ordering());
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void anArrayOutlivesItsWorkspace(Format format) {
        WorkspaceConfiguration size = WorkspaceConfiguration.builder().initialSize(1 << 16).build();
        byte[] bytes;
        MemoryWorkspace workspace = Nd4j.getWorkspaceManager().getAndActivateWorkspace(size, "serialisation");
        try (workspace) {
            INDArray attached = images().dup();
            assertTrue(attached.isAttached());
            bytes = format.write(attached);
        }
        Nd4j.getWorkspaceManager().destroyWorkspace(workspace);
        INDArray copy = format.read(bytes);
        assertFalse(copy.isAttached());
        assertEquals(images(), copy);
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void aCompressedArraySurvives(Format format) {
        INDArray copy = format.copy(Nd4j.getCompressor().compress(images(), "GZIP"));
        Nd4j.getCompressor().autoDecompress(copy);
        assertAgree("images", Values.of(images()), Values.of(copy));
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void dataSetsSurviveWithTheirMasks(Format format) {
        INDArray mask = Nd4j.eye(2);
        DataSet single = new DataSet(images(), images().add(1), mask, mask.rsub(1));
        assertEquals(single, format.copy(single));
        MultiDataSet multiple = new MultiDataSet(images(), images().add(1), mask, mask.rsub(1));
        assertEquals(multiple, format.copy(multiple));
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void modelsSurvive(Format format) {
        MultiLayerNetwork network = trainedNetwork();
        ComputationGraph graph = network.toComputationGraph();
        INDArray expected = network.output(images());
        assertEquals(expected, format.copy(network).output(images()));
        // DL4J's reader leaves a graph without its count of outputs, which a clone has again.
        assertEquals(expected, format.copy(graph).clone().outputSingle(images()));
    }

    /** DL4J makes this check before it trains, and counts on an exception or an array that differs. */
    @Test
    void kryoWithoutTheRegistratorFailsAsOnNd4jNative() {
        Reference.Task<Class<?>> failure = () -> {
            SerializerInstance kryo = new KryoSerializer(new SparkConf()).newInstance();
            ClassTag<INDArray> type = ClassTag.apply(INDArray.class);
            INDArray hollow = kryo.deserialize(kryo.serialize(images(), type), type);
            return assertThrows(RuntimeException.class, () -> images().equals(hollow)).getClass();
        };
        assertEquals(reference.call(failure), failure.run());
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void nd4jNativeReadsOurArrays(Format format) {
        byte[] bytes = format.write(portableArrays());
        Map<String, Values> actual = reference.call(() -> Samples.valuesOf(format.read(bytes)));
        Samples.assertSame(Samples.valuesOf(portableArrays()), actual);
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void weReadNd4jNativesArrays(Format format) {
        byte[] bytes = reference.call(() -> format.write(portableArrays()));
        Samples.assertSame(Samples.valuesOf(portableArrays()), Samples.valuesOf(format.read(bytes)));
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void weReadNd4jNativesModels(Format format) {
        MultiLayerNetwork theirs = format.read(reference.call(() -> format.write(trainedNetwork())));
        Values expected = reference.call(() -> Values.of(trainedNetwork().output(images())));
        assertAgree("outputs", expected, Values.of(theirs.output(images())));
    }

    @Test
    void nd4jNativeReadsOurModelsInJavasFormat() {
        MultiLayerNetwork ours = trainedNetwork();
        byte[] bytes = Format.JAVA.write(ours);
        Values actual = reference.call(() -> Values.of(Format.JAVA.<MultiLayerNetwork>read(bytes).output(images())));
        assertAgree("outputs", Values.of(ours.output(images())), actual);
    }
}
