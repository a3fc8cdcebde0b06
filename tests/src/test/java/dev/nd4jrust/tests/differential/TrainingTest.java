package dev.nd4jrust.tests.differential;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import dev.nd4jrust.tests.reference.Agreement;
import dev.nd4jrust.tests.reference.Reference;
import dev.nd4jrust.tests.reference.Values;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/** From the same seed, each model has the same loss as on nd4j-native at every step, and then the same outputs. */
final class TrainingTest {
    private static final int BATCH_SIZE = 4;
    private static final int STEPS = 6;

    @ParameterizedTest
    @EnumSource(Architecture.class)
    void trainsAlikeInDouble(Architecture architecture) {
        assertTrainsAlike(architecture, DataType.DOUBLE, 1e-5);
    }

    @ParameterizedTest
    @EnumSource(Architecture.class)
    void trainsAlikeInFloat(Architecture architecture) {
        // Adam gives a gradient that is mere rounding noise a full step, so errors grow faster than in one op.
        assertTrainsAlike(architecture, DataType.FLOAT, 2e-3);
    }

    private static void assertTrainsAlike(Architecture architecture, DataType type, double tolerance) {
        List<Values> expected = Reference.call(() -> train(architecture, type));
        List<Values> actual = train(architecture, type);
        Values losses = actual.get(0);
        for (int step = 0; step < STEPS; step++) {
            double want = expected.get(0).real(step);
            assertEquals(want, losses.real(step), tolerance * (want + 0.1), "loss at step " + step);
        }
        assertTrue(losses.real(STEPS - 2) < losses.real(0), "the loss on the first batch falls");
        Agreement.assertSameForm("probabilities", expected.get(1), actual.get(1));
        Agreement.assertElements("probabilities", expected.get(1), actual.get(1), tolerance);
    }

    /** Trains on two batches in turn. Returns the losses, and the probabilities for a third batch. */
    private static List<Values> train(Architecture architecture, DataType type) {
        Model model = architecture.create(type);
        double[] losses = new double[STEPS];
        for (int step = 0; step < STEPS; step++) {
            losses[step] = model.train(architecture.randomBatch(type, BATCH_SIZE, new Random(step % 2)));
        }
        DataSet unseen = architecture.randomBatch(type, BATCH_SIZE, new Random(2));
        Values probabilities = Values.of(model.infer(unseen.getFeatures()));
        return List.of(Values.ofReals(DataType.DOUBLE, new long[] {STEPS}, losses), probabilities);
    }
}
