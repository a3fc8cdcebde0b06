package dev.nd4jrust.tests.differential;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.io.Serializable;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** From the same seed, each model gives the same outputs as on nd4j-native, and the same loss at every step. */
final class TrainingTest {
    private static final int BATCH_SIZE = 4;
    private static final int STEPS = 6;

    @ParameterizedTest
    @EnumSource(Architecture.class)
    void trainsAlikeInDouble(Architecture architecture) {
        Run expected = Reference.call(() -> new Run(architecture, DataType.DOUBLE));
        Run actual = new Run(architecture, DataType.DOUBLE);
        assertTrainsAlike(expected, actual, 1e-5);
        Agreement.assertElements("outputs after training", expected.after, actual.after, 1e-5);
    }

    /**
     * Adam takes a full step along a gradient that is mere rounding noise. So the outputs after training are not
     * compared in FLOAT: on nd4j-native itself they move by 0.1% when the inputs move by two ulps.
     */
    @ParameterizedTest
    @EnumSource(Architecture.class)
    void trainsAlikeInFloat(Architecture architecture) {
        Run expected = Reference.call(() -> new Run(architecture, DataType.FLOAT));
        assertTrainsAlike(expected, new Run(architecture, DataType.FLOAT), 2e-3);
    }

    private static void assertTrainsAlike(Run expected, Run actual, double tolerance) {
        Agreement.assertAgree("outputs before training", expected.before, actual.before);
        for (int step = 0; step < STEPS; step++) {
            double want = expected.losses[step];
            assertEquals(want, actual.losses[step], tolerance * (want + 0.1), "loss at step " + step);
        }
        assertTrue(actual.losses[STEPS - 2] < actual.losses[0], "the loss on the first batch falls");
    }

    /** Training on two batches in turn, with the outputs for a third before and after. */
    private static final class Run implements Serializable {
        private static final long serialVersionUID = 1L;

        private final Values before;
        private final double[] losses = new double[STEPS];
        private final Values after;

        Run(Architecture architecture, DataType type) {
            Model model = architecture.create(type);
            INDArray unseen = architecture.randomBatch(type, BATCH_SIZE, new Random(2)).getFeatures();
            before = Values.of(model.infer(unseen));
            for (int step = 0; step < STEPS; step++) {
                losses[step] = model.train(architecture.randomBatch(type, BATCH_SIZE, new Random(step % 2)));
            }
            after = Values.of(model.infer(unseen));
        }
    }
}
