package dev.nd4jrust.benchmarks;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** Training and inference of each {@link Architecture}, in FLOAT. */
final class ModelWorkloads {
    /** Enough that a model does not at once learn them by heart and stop having gradients. */
    private static final int TRAINING_BATCHES = 16;

    private ModelWorkloads() {
    }

    static List<Workload> training() {
        return rows(ModelWorkloads::train);
    }

    static List<Workload> inference() {
        return rows(ModelWorkloads::infer);
    }

    private static List<Workload> rows(BiFunction<Architecture, Integer, Workload.Call> setUp) {
        List<Workload> rows = new ArrayList<>();
        for (Architecture architecture : Architecture.values()) {
            for (int size : new int[] {architecture.usualBatchSize(), 1}) {
                rows.add(new Workload(architecture.title() + ", batch " + size, () -> setUp.apply(architecture, size)));
            }
        }
        return rows;
    }

    private static Workload.Call train(Architecture architecture, int batchSize) {
        Model model = architecture.create(DataType.FLOAT);
        Random random = new Random(1);
        Deque<DataSet> batches = new ArrayDeque<>();
        while (batches.size() < TRAINING_BATCHES) {
            batches.add(architecture.randomBatch(DataType.FLOAT, batchSize, random));
        }
        List<INDArray> operands = new ArrayList<>();
        batches.forEach(batch -> operands.addAll(List.of(batch.getFeatures(), batch.getLabels())));
        operands.addAll(model.weights());
        return Workload.shared(operands, () -> {
            batches.addLast(batches.removeFirst());
            return model.train(batches.getLast());
        });
    }

    static Workload.Call infer(Architecture architecture, int batchSize) {
        Model model = architecture.create(DataType.FLOAT);
        INDArray features = architecture.randomBatch(DataType.FLOAT, batchSize, new Random(1)).getFeatures();
        List<INDArray> operands = new ArrayList<>(List.of(features));
        operands.addAll(model.weights());
        return Workload.shared(operands, () -> model.infer(features));
    }
}
