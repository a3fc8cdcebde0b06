package dev.nd4jrust.tests.layers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.Function;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;

/** One model twice, with the same parameters: with DL4J's plain layers, and with the fused ones. */
final class Twins<M extends Model> {
    private static final String DISABLE_HELPERS = "org.eclipse.deeplearning4j.helpers.disable";

    private final M plain;
    private final M fused;
    private long seed;

    private Twins(M plain, M fused) {
        this.plain = plain;
        this.fused = fused;
    }

    /** Builds the model with the helpers switched off, and as the backend has them by default. */
    static <M extends Model> Twins<M> of(Supplier<M> model) {
        Nd4j.getRandom().setSeed(1);
        String byDefault = System.setProperty(DISABLE_HELPERS, "true");
        M plain;
        try {
            plain = model.get();
            plain.init();
        } finally {
            System.setProperty(DISABLE_HELPERS, byDefault);
        }
        M fused = model.get();
        fused.init();
        fused.setParams(plain.params().dup());
        return new Twins<>(plain, fused);
    }

    static Twins<MultiLayerNetwork> ofLayers(Supplier<NeuralNetConfiguration.ListBuilder> layers) {
        return of(() -> new MultiLayerNetwork(layers.get().build()));
    }

    static NeuralNetConfiguration.Builder settings(DataType type) {
        return new NeuralNetConfiguration.Builder().seed(7).dataType(type).updater(new Sgd(0.05))
                .activation(Activation.TANH);
    }

    /** Trains both on some batches, and compares the changes of their parameters, and then their outputs. */
    static void assertTrainAlike(Twins<MultiLayerNetwork> twins, DataSet... batches) {
        twins.assertAgree("updates", network -> {
            INDArray start = network.params().dup();
            for (DataSet batch : batches) {
                network.fit(batch.copy());
            }
            return network.params().sub(start);
        });
        twins.assertAgree("outputs", network -> network.output(batches[0].getFeatures().dup()));
    }

    M plain() {
        return plain;
    }

    M fused() {
        return fused;
    }

    /** Does the same to both, with the same random numbers, and compares the results. */
    void assertAgree(String what, Function<M, INDArray> action) {
        seed++;
        Nd4j.getRandom().setSeed(seed);
        INDArray expected = action.apply(plain);
        Nd4j.getRandom().setSeed(seed);
        INDArray actual = action.apply(fused);
        assertEquals(expected.dataType(), actual.dataType(), what);
        INDArray wide = expected.castTo(DataType.DOUBLE);
        double error = wide.distance2(actual.castTo(DataType.DOUBLE)) / wide.norm2Number().doubleValue();
        assertTrue(error <= tolerance(expected.dataType()), what + " differ by " + error);
    }

    /** The plain layers round every intermediate result to their type. */
    private static double tolerance(DataType type) {
        switch (type) {
            case DOUBLE:
                return 1e-9;
            case FLOAT:
                return 1e-4;
            default:
                return 2e-2;
        }
    }
}
