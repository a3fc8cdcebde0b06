package dev.nd4jrust.examples;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Trains LeNet on 4,000 MNIST digits and tests it on 1,000 others. The training code is plain DL4J. */
public final class LeNetMnist {
    private static final int BATCH_SIZE = 50;
    private static final int TRAINING_BATCHES = 80;
    private static final int EPOCHS = 5;

    private LeNetMnist() {
    }

    /** Takes no arguments. */
    public static void main(String[] args) throws IOException {
        Properties environment = Nd4j.getExecutioner().getEnvironmentInformation();
        System.out.println("Backend:  " + environment.get("backend.name"));
        System.out.println("Device:   " + environment.get("backend.device"));

        Random random = new Random(1);
        List<DataSet> batches = Mnist.batches(BATCH_SIZE, random);
        List<DataSet> training = new ArrayList<>(batches.subList(0, TRAINING_BATCHES));
        List<DataSet> heldOut = batches.subList(TRAINING_BATCHES, batches.size());

        Model leNet = Architecture.LENET.create(DataType.FLOAT);
        long start = System.nanoTime();
        for (int epoch = 1; epoch <= EPOCHS; epoch++) {
            Collections.shuffle(training, random);
            double totalLoss = 0;
            for (DataSet batch : training) {
                totalLoss += leNet.train(batch);
            }
            System.out.printf("Epoch %d of %d: loss %.4f%n", epoch, EPOCHS, totalLoss / training.size());
        }
        System.out.printf("Time:     %.1f s%n", (System.nanoTime() - start) / 1e9);

        Evaluation evaluation = new Evaluation();
        for (DataSet batch : heldOut) {
            evaluation.eval(batch.getLabels(), leNet.infer(batch.getFeatures()));
        }
        System.out.printf("Accuracy: %.1f%% on %d held-out digits%n",
                100 * evaluation.accuracy(), evaluation.getNumRowCounter());
    }
}
