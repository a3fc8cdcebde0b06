package dev.nd4jrust.tests.loading;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.javacpp.indexer.FloatIndexer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.memory.conf.WorkspaceConfiguration;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.nativeblas.NativeOps;
import org.nd4j.nativeblas.NativeOpsHolder;
import org.nd4j.nativeblas.OpaqueDataBuffer;

/** Touches each part of a backend that leans on the JDK or on JavaCPP, and ends as {@link Sum} does. */
final class Workout {
    private static final int STEPS = 40;

    private Workout() {
    }

    public static void main(String[] args) throws IOException {
        trainNetwork();
        fitGraph();
        usePointers();
        useWorkspace();
        callNativeOps();
        if (System.getProperty("org.bytedeco.javacpp.maxbytes") != null) {
            meetLimits();
        }
        System.out.println("Java home: " + System.getProperty("java.home"));
        System.out.println("JavaCPP version: " + Loader.getVersion());
        Sum.main(args);
    }

    /** Tells a diagonal from the other one. */
    private static void trainNetwork() {
        MultiLayerNetwork network = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.05))
                .list()
                .layer(new ConvolutionLayer.Builder(2, 2).nOut(4).activation(Activation.TANH).build())
                .layer(new OutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.convolutional(2, 2, 1))
                .build());
        network.init();
        INDArray images = Nd4j.createFromArray(1f, 0f, 0f, 1f, 0f, 1f, 1f, 0f).reshape(2, 1, 2, 2);
        for (int step = 0; step < STEPS; step++) {
            network.fit(images, Nd4j.eye(2));
        }
        assertArrayEquals(new float[] {1, 0, 0, 1}, network.output(images).ravel().toFloatVector(), 0.05f);
    }

    /** Learns to triple. */
    private static void fitGraph() {
        SameDiff graph = SameDiff.create();
        SDVariable weight = graph.var("weight", Nd4j.zeros(1, 1));
        SDVariable prediction = graph.placeHolder("x", DataType.FLOAT, -1, 1).mmul(weight);
        graph.math.square(prediction.sub(graph.placeHolder("y", DataType.FLOAT, -1, 1))).mean().markAsLoss();
        graph.setTrainingConfig(TrainingConfig.builder()
                .updater(new Sgd(0.1))
                .dataSetFeatureMapping("x")
                .dataSetLabelMapping("y")
                .build());
        INDArray x = Nd4j.createFromArray(1f, 2f).reshape(2, 1);
        for (int step = 0; step < STEPS; step++) {
            graph.fit(new DataSet(x, x.mul(3)));
        }
        assertEquals(3, weight.getArr().getFloat(0), 1e-3);
    }

    @SuppressWarnings({"try", "unchecked"})
    private static void usePointers() {
        INDArray array = Nd4j.createFromArray(1f, 2f, 3f, 4f);
        try (PointerScope scope = new PointerScope()) {
            new FloatPointer(array.data().addressPointer()).put(0, 5);
            ((FloatIndexer) array.data().indexer()).put(1, 6);
        }
        array.data().asNioFloat().put(2, 7);
        assertArrayEquals(new float[] {5, 6, 7, 4}, array.toFloatVector());

        FloatPointer foreign = new FloatPointer(8, 9);
        assertEquals(17, Nd4j.create(Nd4j.createBuffer(foreign, 2, DataType.FLOAT), 2).sumNumber().intValue());
        assertTrue(Pointer.physicalBytes() > 0);
    }

    private static void useWorkspace() {
        WorkspaceConfiguration sized = WorkspaceConfiguration.builder().initialSize(1 << 16).build();
        for (int cycle = 0; cycle < 3; cycle++) {
            try (MemoryWorkspace space = Nd4j.getWorkspaceManager().getAndActivateWorkspace(sized, "workout")) {
                INDArray attached = Nd4j.ones(100).mul(cycle);
                assertEquals(space, attached.data().getParentWorkspace());
                assertEquals(100 * cycle, attached.detach().sumNumber().intValue());
            }
        }
        Nd4j.getWorkspaceManager().destroyAllWorkspacesForCurrentThread();
    }

    private static void callNativeOps() {
        NativeOps ops = NativeOpsHolder.getInstance().getDeviceNativeOps();
        OpaqueDataBuffer buffer = ops.allocateDataBuffer(2, DataType.FLOAT.toInt(), true);
        new FloatPointer(ops.dbPrimaryBuffer(buffer)).capacity(2).put(1.5f, 2.5f);
        ops.dbExpand(buffer, 4);
        assertEquals(2.5f, new FloatPointer(ops.dbPrimaryBuffer(buffer)).capacity(4).get(1));
        ops.deleteDataBuffer(buffer);
        assertEquals(0, ops.lastErrorCode());
    }

    /** Under a limit of 64 MB, dropped arrays must be collected, and a larger one refused. */
    private static void meetLimits() {
        for (int round = 0; round < 12; round++) {
            assertEquals(1, Nd4j.ones(4 << 20).getFloat(round));
        }
        OutOfMemoryError refusal = assertThrows(OutOfMemoryError.class, () -> Nd4j.ones(32 << 20));
        assertTrue(refusal.getMessage().contains("maxbytes"), refusal.getMessage());
    }
}
