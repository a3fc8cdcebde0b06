package dev.nd4jrust.benchmarks;

import dev.nd4jrust.examples.models.Architecture;
import dev.nd4jrust.examples.models.Model;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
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
        List<Workload> rows = new ArrayList<>();
        for (Architecture architecture : Architecture.values()) {
            rows.add(new Workload(name(architecture, architecture.usualBatchSize()), () -> train(architecture)));
        }
        return rows;
    }

    static List<Workload> inference() {
        List<Workload> rows = new ArrayList<>();
        for (Architecture architecture : Architecture.values()) {
            for (int size : new int[] {1, architecture.usualBatchSize()}) {
                rows.add(new Workload(name(architecture, size), () -> infer(architecture, size)));
            }
        }
        return rows;
    }

    private static String name(Architecture architecture, int batchSize) {
        return architecture.name().replace('_', ' ') + ", batch " + batchSize;
    }

    private static Workload.Call train(Architecture architecture) {
        Model model = architecture.create(DataType.FLOAT);
        Random random = new Random(1);
        Deque<DataSet> batches = new ArrayDeque<>();
        while (batches.size() < TRAINING_BATCHES) {
            batches.add(architecture.randomBatch(DataType.FLOAT, architecture.usualBatchSize(), random));
        }
        return () -> {
            batches.addLast(batches.removeFirst());
            return model.train(batches.getLast());
        };
    }

    private static Workload.Call infer(Architecture architecture, int batchSize) {
        Model model = architecture.create(DataType.FLOAT);
        INDArray features = architecture.randomBatch(DataType.FLOAT, batchSize, new Random(1)).getFeatures();
        return () -> model.infer(features);
    }
}
