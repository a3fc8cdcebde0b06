package dev.nd4jrust.tests.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import dev.nd4jrust.memory.Transfers;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** A DL4J training step copies its batch in and its score out. */
final class TrainingCopiesTest {
    private static final int BATCH_SIZE = 2;

    /** DL4J runs each LSTM layer forward twice. The second run asks the GPU whether it can reuse the first. */
    @ParameterizedTest
    @CsvSource({"MLP, 0", "LENET, 0", "RESIDUAL_CNN, 0", "LSTM, 2"})
    void aStepCopiesOnlyItsBatchAndItsScore(Architecture architecture, int lstmLayers) {
        Model model = architecture.create(DataType.FLOAT);
        model.train(batchOnHost(architecture, 1));
        DataSet batch = batchOnHost(architecture, 2);
        Transfers step = Copies.during(() -> model.train(batch));

        long batchBytes = (batch.getFeatures().length() + batch.getLabels().length()) * Float.BYTES;
        assertEquals(2, step.uploads(), step.toString());
        assertEquals(batchBytes, step.uploadedBytes(), step.toString());
        assertEquals(1 + lstmLayers, step.downloads(), step.toString());
        assertTrue(step.downloadedBytes() <= Double.BYTES + 64L * lstmLayers, step.toString());
    }

    private static DataSet batchOnHost(Architecture architecture, long seed) {
        DataSet drawn = architecture.randomBatch(DataType.FLOAT, BATCH_SIZE, new Random(seed));
        return new DataSet(onHost(drawn.getFeatures()), onHost(drawn.getLabels()));
    }

    private static INDArray onHost(INDArray array) {
        return Nd4j.createFromArray(array.data().asFloat()).reshape(array.shape());
    }
}
