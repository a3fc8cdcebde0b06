package dev.nd4jrust.tests.parallel;

import static dev.nd4jrust.tests.reference.Agreement.assertAgree;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nd4jrust.tests.reference.Values;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.stream.Collectors;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.deeplearning4j.optimize.solvers.accumulation.encoding.threshold.AdaptiveThresholdAlgorithm;
import org.deeplearning4j.parallelism.ParallelWrapper;
import org.deeplearning4j.parallelism.ParallelWrapper.TrainingMode;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.config.Nesterovs;

/** Training on several threads, against plain training. */
@Timeout(300)
final class ParallelWrapperTest {
    private static final int WORKERS = 3;

    /** DL4J lets the first worker train the model while the others still copy it. This holds each until all are in. */
    private static final class InStep extends BaseTrainingListener {
        private final Phaser workers = new Phaser(WORKERS);

        @Override
        public void onBackwardPass(Model model) {
            workers.arriveAndAwaitAdvance();
        }
    }

    private static void fit(ParallelWrapper.Builder<?> builder, List<DataSet> batches) {
        ParallelWrapper wrapper = builder.workers(WORKERS).build();
        wrapper.setListeners(new InStep());
        wrapper.fit(new ExistingDataSetIterator(batches));
    }

    /** Momentum is linear in the gradient, so averaging after each step is one step on the workers' batches joined. */
    @ParameterizedTest
    @EnumSource(SmallNetwork.class)
    void averagingEqualsTrainingOnJoinedBatches(SmallNetwork kind) {
        List<DataSet> batches = kind.batches(5 * WORKERS, 4);
        MultiLayerNetwork plain = kind.create(new Nesterovs(0.01));
        MultiLayerNetwork network = plain.clone();
        ComputationGraph graph = plain.toComputationGraph();
        for (int first = 0; first < batches.size(); first += WORKERS) {
            plain.fit(DataSet.merge(batches.subList(first, first + WORKERS)));
        }
        for (Model model : List.of(network, graph)) {
            fit(new ParallelWrapper.Builder<>(model).trainingMode(TrainingMode.AVERAGING), batches);
            assertAgree(model.getClass().getSimpleName(), Values.of(plain.params()), Values.of(model.params()));
        }
    }

    /** The model that is kept is the first worker's, so it learns the others' batches only through their updates. */
    @ParameterizedTest
    @EnumSource(SmallNetwork.class)
    void sharedGradientsLearnEveryWorkersBatchAsPlainTrainingDoes(SmallNetwork kind) {
        List<DataSet> batches = kind.batches(WORKERS, 8);
        List<DataSet> repeated =
                Collections.nCopies(80, batches).stream().flatMap(List::stream).collect(Collectors.toList());
        MultiLayerNetwork plain = kind.create(new Adam(3e-3));
        MultiLayerNetwork untrained = plain.clone();
        MultiLayerNetwork shared = plain.clone();
        plain.fit(new ExistingDataSetIterator(repeated));
        // A step moves a weight by one threshold at most, so the threshold must not be far below the learning rate.
        fit(new ParallelWrapper.Builder<>(shared)
                .trainingMode(TrainingMode.SHARED_GRADIENTS)
                .thresholdAlgorithm(new AdaptiveThresholdAlgorithm(5e-3)), repeated);
        for (DataSet batch : batches) {
            double start = untrained.score(batch);
            double plainGain = start - plain.score(batch);
            double sharedGain = start - shared.score(batch);
            String gains = "from " + start + ", the loss falls by " + plainGain + " and by " + sharedGain;
            assertTrue(plainGain > 0.9 * start && sharedGain > 0.9 * plainGain, gains);
        }
    }
}
