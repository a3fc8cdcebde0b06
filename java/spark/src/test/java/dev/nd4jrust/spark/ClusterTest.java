package dev.nd4jrust.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import scala.Tuple2;

/** Runs on the two executors that the build's {@code spark.*} properties describe. */
@Timeout(600) // Spark waits for ever for executors that cannot start.
final class ClusterTest {
    private static final int EXECUTORS = 2;

    private static JavaSparkContext spark;

    @BeforeAll
    static void start() {
        spark = new JavaSparkContext(SparkMnist.settings());
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    /** Spark hands the first tasks of a job to its idle executors in turn. */
    private static <T> Set<T> onEachExecutor(Function<Integer, T> question) {
        return Set.copyOf(spark.parallelize(Collections.nCopies(EXECUTORS, 0), EXECUTORS).map(question).collect());
    }

    @Test
    void executorsAreOtherJvmsThatRunThisBackendOnTheirShareOfTheCores() {
        Set<Long> processes = onEachExecutor(task -> ProcessHandle.current().pid());
        assertEquals(EXECUTORS, processes.size());
        assertFalse(processes.contains(ProcessHandle.current().pid()));
        assertEquals(Set.of("RustBackend"), onEachExecutor(task -> Nd4j.getBackend().getClass().getSimpleName()));
        assertEquals(Set.of(1), onEachExecutor(task -> Nd4j.getEnvironment().maxThreads()));
    }

    @Test
    void arraysSurviveTheJourneyToAnExecutorAndAShuffle() {
        Map<String, INDArray> sent = Samples.arrays();
        List<Tuple2<String, INDArray>> pairs = new ArrayList<>();
        sent.forEach((name, array) -> pairs.add(new Tuple2<>(name, array)));
        Map<String, INDArray> returned = spark.parallelizePairs(pairs).repartition(EXECUTORS + 1).collectAsMap();
        Samples.assertSame(Samples.valuesOf(sent), Samples.valuesOf(returned));
    }

    @Test
    void trainingReachesTheAccuracyOfLocalTraining() throws IOException {
        SparkMnist example = new SparkMnist();
        MultiLayerNetwork network = new MultiLayerNetwork(SparkMnist.layers());
        network.init();
        network.fit(new ExistingDataSetIterator(example.training), SparkMnist.EPOCHS);
        Evaluation local = network.evaluate(new ExistingDataSetIterator(example.heldOut));
        Evaluation distributed = example.trainAndTest(spark);

        String figures = "local " + local.accuracy() + ", distributed " + distributed.accuracy();
        assertEquals(local.getNumRowCounter(), distributed.getNumRowCounter());
        assertTrue(local.accuracy() > 0.95, figures);
        // On 1,000 digits, the standard error of such an accuracy is 0.6%.
        assertTrue(distributed.accuracy() > local.accuracy() - 0.015, figures);
    }
}
