package dev.nd4jrust.tests.soak;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Training and inference. Results do not depend on threads, so each must equal that of a quiet run, bit for bit. */
final class Models {
    private static final List<Architecture> ARCHITECTURES = List.of(
            Architecture.MLP, Architecture.LENET, Architecture.RESIDUAL_CNN, Architecture.LSTM,
            Architecture.TRANSFORMER);
    private static final int BATCH_SIZE = 2;
    private static final int STEPS = 3;
    private static final int WIDTH = 48;
    private static final int INFERENCES = 20;

    private final Checks checks;
    private final List<List<double[]>> quietResults = new ArrayList<>();
    private final SameDiff shared = SameDiff.create();

    Models(Checks checks) {
        this.checks = checks;
        ARCHITECTURES.forEach(architecture -> quietResults.add(results(architecture)));
        SDVariable input = shared.placeHolder("input", DataType.FLOAT, -1, WIDTH);
        SDVariable weights = shared.var("weights", Nd4j.ones(DataType.FLOAT, WIDTH, WIDTH));
        shared.nn().relu("output", input.mmul(weights).add(1), 0);
    }

    /** Each step's loss, and the probabilities after it. */
    private static List<double[]> results(Architecture architecture) {
        Model model = architecture.create(DataType.FLOAT);
        Random random = new Random(1);
        List<double[]> results = new ArrayList<>();
        for (int step = 0; step < STEPS; step++) {
            DataSet batch = architecture.randomBatch(DataType.FLOAT, BATCH_SIZE, random);
            results.add(new double[] {model.train(batch)});
            results.add(model.infer(batch.getFeatures()).ravel().toDoubleVector());
        }
        return results;
    }

    void trainAndInfer(Random random) {
        int choice = random.nextInt(ARCHITECTURES.size());
        List<double[]> results = results(ARCHITECTURES.get(choice));
        for (int index = 0; index < results.size(); index++) {
            double[] quiet = quietResults.get(choice).get(index);
            checks.require(
                    Arrays.equals(quiet, results.get(index)) && Double.isFinite(quiet[0]),
                    ARCHITECTURES.get(choice) + " gave " + results.get(index)[0] + ", not " + quiet[0]);
        }
    }

    void inferOnSharedGraph(Random random) {
        for (int inference = 0; inference < INFERENCES; inference++) {
            int value = random.nextInt(100);
            INDArray input = Nd4j.valueArrayOf(new long[] {1 + random.nextInt(64), WIDTH}, value, DataType.FLOAT);
            INDArray output = shared.outputSingle(Map.of("input", input), "output");
            checks.requireEveryElement(value * WIDTH + 1, output, "the shared graph's output");
        }
    }
}
